#include "support/fft_oracle.hpp"

using namespace test;
using gc::Norm;
using gc::Transform;

namespace {

struct Trigonometric : Fixture {
  void check(Transform transform, const Tensor& x, const gc::DctOptions& options) {
    constexpr std::array methods{&gc::Queue::dct, &gc::Queue::idct, &gc::Queue::dst,
                                 &gc::Queue::idst};
    const auto method =
        static_cast<std::size_t>(transform) - static_cast<std::size_t>(Transform::dct);
    BOOST_TEST_CONTEXT("method " << method << " type " << options.type << ' ' << x.shape()
                                 << " norm " << static_cast<int>(options.norm)) {
      const Host expected =
          reference(transform, to_host(x), options.axes, options.sizes, options.norm, options.type);
      BOOST_CHECK_LT(distance(to_host((queue.*methods.at(method))(x, options)), expected),
                     fft_tolerance(x.dtype()));
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(dct, Trigonometric)

BOOST_AUTO_TEST_CASE(every_type_direction_and_norm, *label("slow")) {
  for (const auto transform : {Transform::dct, Transform::idct, Transform::dst, Transform::idst}) {
    for (int type = 1; type <= 4; ++type) {
      for (const auto norm : {Norm::backward, Norm::ortho}) {
        const auto x = random_tensor({2, 6}, DType::f32);
        check(transform, x, {.type = type, .axes = {1}, .norm = norm, .out = x});
        if (type != 1 || transform >= Transform::dst)
          check(transform, random_tensor({2, 1}, DType::f32),
                {.type = type, .axes = {1}, .norm = norm});
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(several_axes_sizes_complex_input_and_several_passes, *label("slow")) {
  check(Transform::dst, random_tensor({5, 3}, DType::f32),
        {.type = 3, .axes = {0, 1}, .sizes = {4, 5}, .norm = Norm::ortho});
  check(Transform::dct, random_tensor({3, 2, 5}, DType::c64).at(0, 1),
        {.axes = {0, 1}, .norm = Norm::forward});
  check(Transform::dct, random_tensor({2, 1024}, DType::f32),
        {.axes = {1}, .tuning = {{"sharedMemorySize", 2048}}});
  CHECK_FAILS(InvalidArgument, "at least 2",
              queue.dct(random_tensor({1}, DType::f32), {.type = 1}));
  CHECK_FAILS(InvalidArgument, "the type is 5",
              queue.dst(random_tensor({4}, DType::f32), {.type = 5}));
}

BOOST_AUTO_TEST_CASE(bluestein_lengths_find_their_tables, *label("slow")) {
  check(Transform::dct, random_tensor({2, 167}, DType::f32), {.type = 3, .axes = {1}});
  check(Transform::idst, random_tensor({166, 2}, DType::f32), {.type = 1, .axes = {0}});
}

BOOST_AUTO_TEST_CASE(type_2_of_34_by_34_in_place, *label("slow")) {
  const auto x = random_tensor({34, 34}, DType::f32);
  check(Transform::dct, x, {.axes = {0, 1}, .out = x});
}

BOOST_AUTO_TEST_CASE(type_4_of_255_by_255_in_double, *label("slow") * needs_speed()) {
  check(Transform::dct, random_tensor({255, 255}, DType::f64), {.type = 4, .axes = {0, 1}});
}

BOOST_AUTO_TEST_CASE(type_1_of_16_samples_of_a_sine_in_double) {
  std::vector<double> sine(16);
  for (std::size_t at = 0; at < sine.size(); ++at)
    sine[at] = std::sin(2 * M_PI * static_cast<double>(at) / 16);
  check(Transform::dct, queue.upload(sine), {.type = 1, .axes = {0}});
}

BOOST_AUTO_TEST_SUITE_END()
