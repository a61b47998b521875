#pragma once

#include <boost/test/unit_test.hpp>
#include <complex>
#include <filesystem>
#include <functional>
#include <gpucompute/gpucompute.hpp>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "core/temporary_folder.hpp"

namespace test {

namespace gc = gpucompute;
using gc::Dims;
using gc::DType;
using gc::Expr;
using gc::Tensor;
using cfloat = std::complex<float>;
using cdouble = std::complex<double>;

/// One context for the whole run, so that no test compiles what another already has.
const gc::Context& shared_context();

/// For tests/discover.cmake.
using boost::unit_test::label;

/// Skips a case, with this reason, on a device that `holds` turns down.
boost::unit_test::precondition needs(const std::string& what,
                                     const std::function<bool(const gc::DeviceInfo&)>& holds);
/// Oclgrind takes minutes over what real drivers do at once.
bool is_simulator(const gc::DeviceInfo& device);
boost::unit_test::precondition needs_speed();

/// In the source tree, and beside the test program.
std::filesystem::path source_file(const std::string& name);
std::filesystem::path built_file(const std::string& name);

int number_from_environment(const char* name, int otherwise);

/// Sets an environment variable while it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    ::setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { ::unsetenv(name_); }

 private:
  const char* name_;
};

/// What `action` prints to standard error.
std::string warnings_of(const std::function<void()>& action);

/// An array on the host, in C order.
struct Host {
  Dims shape;
  std::vector<cdouble> values;

  explicit Host(const Dims& of_shape);
  cdouble& operator[](const Dims& index);
  /// Broadcasts, as a tensor would.
  cdouble at(const Dims& index) const;
};

/// Every index of the shape, in C order.
std::vector<Dims> indices(const Dims& shape);
/// Relative, in the L2 norm. Infinite if the shapes differ or a value is NaN.
double distance(const Host& actual, const Host& expected);
bool is_double(DType dtype);

struct Fixture {
  gc::Context context = shared_context();
  gc::Queue queue{context};
  std::mt19937_64 random{1};

  /// Normal for floating types, and small whole numbers for the others.
  Tensor random_tensor(const Dims& shape, DType dtype);
  Tensor to_device(const Host& host, DType dtype);
  /// Walks the view's strides on the host, so it owes nothing to the library's kernels.
  Host to_host(const Tensor& tensor);
  template <class T>
  std::vector<T> values(const Expr& expr) {
    return queue.download<T>(queue.eval(expr));
  }
};

struct TestFolder : gc::detail::TemporaryFolder {
  std::filesystem::path operator/(const std::string& name) const { return path() / name; }
  std::filesystem::path write(const std::string& name, const std::string& contents) const;
};

/// The message of the exception of type E that `action` throws, or "".
template <class E, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const E& error) {
    return error.what();
  }
  return "";
}

}  // namespace test

#define CHECK_FAILS(Exception, part, ...)                                                       \
  do {                                                                                          \
    const auto message = test::message_of<gpucompute::Exception>([&] { (void)(__VA_ARGS__); }); \
    BOOST_CHECK_MESSAGE(message.find(part) != std::string::npos,                                \
                        #__VA_ARGS__ " said: " << message);                                     \
  } while (false)

#define CHECK_VALUES(actual, ...)                                                        \
  do {                                                                                   \
    const auto& got = (actual);                                                          \
    const std::decay_t<decltype(got)> wanted = __VA_ARGS__;                              \
    BOOST_CHECK_EQUAL_COLLECTIONS(got.begin(), got.end(), wanted.begin(), wanted.end()); \
  } while (false)
