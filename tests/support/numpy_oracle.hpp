// Tests against NumPy itself. A case names its arrays, and gives each result with the Python that
// should equal it; numpy_oracle.py compares them all when the case ends.
#pragma once

#include "core/dtypes.hpp"
#include "support/support.hpp"

namespace test {

/// In units of the last place, of the expected value or of `floor` if that is larger.
struct Tolerance {
  double ulps = 0;
  double floor = 0;
};

enum class Values {
  awkward,  // With repeats, extremes, both zeros, infinities and NaN.
  tame,     // Of moderate size, and none of those but the repeats.
  whole,    // From 0 to 3, so that sums are exact.
};

class NumPy : public Fixture {
 public:
  /// A view with an offset, and perhaps permuted, reversed or stepped.
  Tensor sample(const std::string& name, const Dims& shape, DType dtype,
                Values values = Values::awkward);
  /// Contiguous, from `low` up to `high`.
  Tensor sample_integers(const std::string& name, const Dims& shape, std::int64_t low,
                         std::int64_t high, DType dtype = DType::i64);
  /// Python gets the values that it has now.
  Tensor named(const std::string& name, const Tensor& tensor);
  void run(const std::string& statement);

  void check(const std::string& python, const Expr& actual, Tolerance tolerance = {});
  /// Within the rounding of transforms, which grows with the largest value.
  void check_close(const std::string& python, const Expr& actual);
  /// Both may also refuse.
  void check_call(const std::string& python, const std::function<Expr()>& call,
                  Tolerance tolerance = {});
  void check_text(const std::string& python, const std::string& actual);

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(limit));
  }
  /// Calls `round` for `count` dtypes that the case's name picks. With PROPERTY_ROUNDS set, for
  /// each dtype, and that many times in all if it is more.
  void for_dtypes(int count, const std::function<void(DType)>& round);

  void teardown();

 private:
  std::string saved(const Tensor& tensor);
  gc::detail::Scalar draw(DType dtype, Values values);

  TestFolder folder_;
  std::vector<std::string> steps_;  // As JSON.
};

}  // namespace test
