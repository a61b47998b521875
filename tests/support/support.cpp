#include "support/support.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <numeric>

#include "core/file.hpp"
#include "core/tensor.hpp"

namespace test {
namespace detail = gc::detail;

const gc::Context& shared_context() {
  static const gc::Context context;
  return context;
}

boost::unit_test::precondition needs(const std::string& what,
                                     const std::function<bool(const gc::DeviceInfo&)>& holds) {
  return boost::unit_test::precondition([=](boost::unit_test::test_unit_id) {
    const bool can_run = holds(shared_context().device());
    if (!can_run) std::cout << "Skipped: it needs " << what << '\n';
    return can_run;
  });
}

bool is_simulator(const gc::DeviceInfo& device) { return device.platform == "Oclgrind"; }

boost::unit_test::precondition needs_speed() {
  return needs("a faster device than a simulator", std::not_fn(is_simulator));
}

std::filesystem::path source_file(const std::string& name) {
  // tests/isolated says where the tree is now, which may not be where it was built.
  const char* tree = std::getenv("SOURCE_DIR");
  return (tree != nullptr ? tree : std::filesystem::path(__FILE__).parent_path() / "../..") / name;
}

std::filesystem::path built_file(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

int number_from_environment(const char* name, int otherwise) {
  const char* given = std::getenv(name);
  return given != nullptr ? std::stoi(given) : otherwise;
}

std::string warnings_of(const std::function<void()>& action) {
  const TestFolder folder;
  const int real = ::dup(STDERR_FILENO);
  const int log = ::creat((folder / "log").c_str(), 0600);
  ::dup2(log, STDERR_FILENO);
  action();
  ::dup2(real, STDERR_FILENO);
  ::close(real);
  ::close(log);
  return detail::read_file(folder / "log");
}

Host::Host(const Dims& of_shape)
    : shape(of_shape), values(static_cast<std::size_t>(detail::product(shape))) {}

namespace {

std::size_t position(const Dims& shape, const Dims& index) {
  std::int64_t at = 0;
  for (int axis = -detail::rank_of(shape); axis < 0; ++axis)
    at = at * shape[axis] + (shape[axis] == 1 ? 0 : index[axis]);
  return static_cast<std::size_t>(at);
}

}  // namespace

cdouble& Host::operator[](const Dims& index) { return values.at(position(shape, index)); }
cdouble Host::at(const Dims& index) const { return values.at(position(shape, index)); }

std::vector<Dims> indices(const Dims& shape) {
  std::vector<Dims> all(static_cast<std::size_t>(detail::product(shape)), shape);
  for (std::size_t flat = 0; flat < all.size(); ++flat) {
    auto rest = static_cast<std::int64_t>(flat);
    for (int axis = detail::rank_of(shape) - 1; axis >= 0; rest /= shape[axis--])
      all[flat][axis] = rest % shape[axis];
  }
  return all;
}

double distance(const Host& actual, const Host& expected) {
  if (actual.shape != expected.shape) return INFINITY;
  double error = 0;
  double size = 1e-300;
  for (std::size_t at = 0; at < actual.values.size(); ++at) {
    error += std::norm(actual.values[at] - expected.values[at]);
    size += std::norm(expected.values[at]);
  }
  return std::isnan(error) ? INFINITY : std::sqrt(error / size);
}

bool is_double(DType dtype) { return detail::is_double(dtype); }

Tensor Fixture::random_tensor(const Dims& shape, DType dtype) {
  Host host(shape);
  std::normal_distribution<double> normal;
  for (auto& value : host.values) {
    value = detail::is_inexact(dtype) ? cdouble(normal(random), normal(random))
                                      : static_cast<double>(random() % 10);
  }
  return to_device(host, dtype);
}

Tensor Fixture::to_device(const Host& host, DType dtype) {
  std::vector<unsigned char> bytes(host.values.size() * size_of(dtype));
  for (std::size_t at = 0; at < host.values.size(); ++at) {
    const auto value = detail::convert(detail::Scalar(host.values[at]), dtype);
    std::memcpy(&bytes[at * size_of(dtype)], value.bytes.data(), size_of(dtype));
  }
  return queue.upload(bytes).view(dtype).reshape(host.shape);
}

Host Fixture::to_host(const Tensor& tensor) {
  const auto& layout = detail::layout_of(tensor);
  const auto bytes = queue.download<unsigned char>(detail::with_layout(
      tensor, detail::contiguous_layout({detail::end_byte(layout)}, DType::u8)));
  Host host(layout.shape);
  Dims index = detail::filled(detail::rank_of(layout.shape), 0);
  for (auto& element : host.values) {
    const auto at =
        std::inner_product(index.begin(), index.end(), layout.strides.begin(), layout.offset);
    for (int axis = detail::rank_of(index) - 1; axis >= 0 && ++index[axis] == layout.shape[axis];)
      index[axis--] = 0;
    detail::Scalar value;
    value.dtype = layout.dtype;
    std::memcpy(value.bytes.data(), &bytes.at(static_cast<std::size_t>(at) * size_of(layout.dtype)),
                size_of(layout.dtype));
    element = cdouble(detail::value_of(value));
  }
  return host;
}

std::filesystem::path TestFolder::write(const std::string& name,
                                        const std::string& contents) const {
  std::filesystem::create_directories((path() / name).parent_path());
  std::ofstream(path() / name, std::ios::binary) << contents;
  return path() / name;
}

}  // namespace test
