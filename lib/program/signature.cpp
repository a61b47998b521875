#include "program/signature.hpp"

#include <nlohmann/json.hpp>

#include "core/dtypes.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, type_name, space, is_const, type_class, element,
                                   lanes, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramMetadata, log, signatures)

namespace {

struct NumericType {
  std::string name;
  DType element;
  std::size_t lanes;
};

std::vector<NumericType> numeric_types() {
  std::vector<NumericType> types;
  for (const auto element : all_dtypes) {
    if (element == DType::boolean || is_complex(element)) continue;
    types.push_back({std::string(opencl_name(element)), element, 1});
    for (const std::size_t lanes : {2U, 3U, 4U, 8U, 16U}) {
      types.push_back({fmt::format("{}{}", opencl_name(element), lanes), element, lanes});
    }
  }
  return types;
}

void set_type(Parameter& parameter, const NumericType& type) {
  parameter.type_class = TypeClass::numeric;
  parameter.element = type.element;
  parameter.lanes = type.lanes;
  parameter.bytes = size_of(type.element) * (type.lanes == 3 ? 4 : type.lanes);
}

std::string base_name(const Parameter& parameter) {
  return replace_all(std::string(trim(replace_all(parameter.type_name, "*", ""))), "unsigned ",
                     "u");
}

/// A driver need not keep what a source says of its parameters. Then the answer is empty, or 0.
template <class T>
T parameter_info(const cl::Kernel& kernel, cl_uint index, cl_kernel_arg_info name) {
  T value{};
  const cl_int status = kernel.getArgInfo(index, name, &value);
  if (status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return {};
  if (status != CL_SUCCESS) throw_failed_query(status, name);
  return value;
}

Parameter read_parameter(const cl::Kernel& kernel, cl_uint index,
                         const std::vector<NumericType>& types) {
  Parameter parameter{
      without_padding(parameter_info<std::string>(kernel, index, CL_KERNEL_ARG_NAME)),
      without_padding(parameter_info<std::string>(kernel, index, CL_KERNEL_ARG_TYPE_NAME))};
  if (parameter.name.empty()) parameter.name = fmt::format("#{}", index + 1);
  switch (parameter_info<cl_kernel_arg_address_qualifier>(kernel, index,
                                                          CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: parameter.space = Space::global; break;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: parameter.space = Space::constant; break;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: parameter.space = Space::local; break;
    case CL_KERNEL_ARG_ADDRESS_PRIVATE: parameter.space = Space::value; break;
    default: break;
  }
  parameter.is_const =
      parameter.space == Space::constant ||
      (parameter_info<cl_kernel_arg_type_qualifier>(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER) &
       CL_KERNEL_ARG_TYPE_CONST) != 0;
  const auto base = base_name(parameter);
  const auto numeric =
      std::ranges::find(types, base == "bool" ? "uchar" : base, &NumericType::name);
  if (numeric != types.end()) set_type(parameter, *numeric);
  if (base == "sampler_t" ||
      (base.starts_with("image") && base.ends_with("_t") && !parameter.type_name.ends_with('*') &&
       parameter.space == Space::global)) {
    parameter.type_class = TypeClass::opaque;
  }
  return parameter;
}

bool needs_the_compiler(const Parameter& parameter) {
  const bool names_its_type = parameter.space == Space::value || parameter.type_name.ends_with('*');
  return parameter.type_class == TypeClass::unknown && parameter.space != Space::local &&
         names_its_type && !parameter.type_name.empty() && base_name(parameter) != "void";
}

/// A kernel whose required work-group size spells out a type's size and its place in `types`.
std::string type_probe(std::size_t number, const Parameter& parameter,
                       const std::vector<NumericType>& types, bool has_f64) {
  const auto type = base_name(parameter);
  std::string place = "1";
  for (std::size_t at = 0; at < types.size(); ++at) {
    if ((types[at].element == DType::f16 && types[at].lanes > 1) ||
        (types[at].element == DType::f64 && !has_f64))
      continue;
    place +=
        fmt::format(" + {} * __builtin_types_compatible_p({}, {})", at + 1, type, types[at].name);
  }
  return fmt::format(
      "\nkernel __attribute__((reqd_work_group_size(sizeof({}), {}, 1))) void "
      "gpucompute_type_{}(int unused) {{}}\n",
      parameter.space == Space::value ? type : "char", place, number);
}

}  // namespace

std::string declaration_of(const Parameter& parameter) {
  constexpr std::array<std::string_view, 5> spaces{"", "", "global ", "constant ", "local "};
  const bool shows_const = parameter.is_const && parameter.space == Space::global;
  return std::string(
      trim(fmt::format("{}{}{} {}", spaces.at(static_cast<std::size_t>(parameter.space)),
                       shows_const ? "const " : "", parameter.type_name, parameter.name)));
}

Signatures read_signatures(const cl::Program& program, const cl::Device& device, bool has_f64,
                           const BuildWithSuffix& build_with) {
  const auto types = numeric_types();
  Signatures signatures;
  std::vector<Parameter*> unresolved;
  std::string probes;
  for (const auto& name : split(query<CL_PROGRAM_KERNEL_NAMES>(program), ';')) {
    const auto kernel = create<cl::Kernel>("build", program, name.c_str());
    auto& signature = signatures[name];
    const auto count = query<CL_KERNEL_NUM_ARGS>(kernel);
    for (cl_uint index = 0; index < count; ++index)
      signature.push_back(read_parameter(kernel, index, types));
    for (auto& parameter : signature) {
      if (!needs_the_compiler(parameter)) continue;
      probes += type_probe(unresolved.size(), parameter, types, has_f64);
      unresolved.push_back(&parameter);
    }
  }
  const auto answers = unresolved.empty() ? std::nullopt : build_with(probes);
  for (std::size_t number = 0; answers && number < unresolved.size(); ++number) {
    const auto name = fmt::format("gpucompute_type_{}", number);
    const auto probe = create<cl::Kernel>("build", *answers, name.c_str());
    const auto [bytes, place, unused] = query<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(probe, device);
    if (place == 1) {
      unresolved[number]->type_class = TypeClass::record;
      unresolved[number]->bytes = bytes;
    } else if (place > 1) {
      set_type(*unresolved[number], types.at(place - 2));
    }
  }
  return signatures;
}

std::string serialize(const ProgramMetadata& metadata) {
  return nlohmann::json(metadata).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<ProgramMetadata> parse_metadata(const std::string& text) {
  try {
    return nlohmann::json::parse(text).get<ProgramMetadata>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace gpucompute::detail
