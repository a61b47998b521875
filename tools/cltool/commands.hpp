// Each add_... function registers one subcommand, which does its work in a callback and throws on
// failure.
#pragma once

#include <CLI/CLI.hpp>

#include "cases/fft_case.hpp"
#include "cases/gemm_case.hpp"

namespace cltool {

void add_bench(CLI::App& app);
void add_cache(CLI::App& app);
void add_cache_warm(CLI::App& cache);
void add_compile(CLI::App& app);
void add_doctor(CLI::App& app);
void add_fft(CLI::App& app);
void add_gemm(CLI::App& app);
void add_list_devices(CLI::App& app);
void add_tune(CLI::App& app);
void add_verify(CLI::App& app);

// Options that several subcommands take.

void add_device_options(CLI::App& command, ContextOptions& options);

/// Lets every option that takes several whole numbers have them as `0,1` too.
void allow_commas_in_number_lists(CLI::App& command);

/// CLI11's own ranges let NaN through.
CLI::Validator number_from_to(double least, double most);

struct FftKindOptions {
  void add_to(CLI::App& command);
  StepKind kind() const;
  bool is_real = false;
  int dct = 0, dst = 0;
};

struct FftCaseOptions {
  void add_to(CLI::App& command, const std::string& shape_flag = "--shape");
  /// A case with no shape yet.
  FftCase pattern(bool is_in_place_by_default) const;
  /// One for each shape and each number of axes; by default, all axes but the first.
  std::vector<FftCase> cases() const;

  FftKindOptions kind;
  std::vector<std::string> shapes;
  std::vector<int> ndims;
  std::string precision = "single";
  bool is_in_place = false, is_out_of_place = false;
  FftBackend backend = FftBackend::automatic;
};

void add_fft_backend_option(CLI::App& command, FftBackend& backend,
                            const std::string& flag = "--backend");

void add_dtype_option(CLI::App& command, DType& dtype);
void add_op_options(CLI::App& command, Op& op_a, Op& op_b);
void add_gemm_case_options(CLI::App& command, GemmCase& pattern);

struct SourceOptions {
  void add_to(CLI::App& command);
  BuildOptions build_options() const;
  std::vector<std::string> definitions, include_dirs;
  std::string flags;
};

/// An option whose value is one of the names in `choices`, in any case.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Value& value,
                        const std::map<std::string, Value>& choices, const std::string& help) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& [name, meaning] : choices) names.push_back(name);
  return command
      .add_option_function<std::string>(
          flag, [&value, choices](const std::string& name) { value = choices.at(name); }, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

}  // namespace cltool
