#include "api/context_state.hpp"
#include "gemm/wide/ozaki_engine.hpp"
#include "support/gate.hpp"
#include "support/gemm_oracle.hpp"

using namespace test;
using gc::Op;

namespace {

constexpr auto forced = gc::GemmBackend::ozaki;
constexpr double tolerance = 1e-15;  // Mostly the oracle's own error.
constexpr std::array doubles{DType::f64, DType::c128};

struct Residues : GemmFixture {
  /// The error of the residues alone, or nothing if they leave the product to another kernel.
  std::optional<double> error_of_residues(const Tensor& a, const Tensor& b) {
    const auto as_batch = [](const Tensor& x) {
      return x.shape().size() == 3 ? x : x.expand_dims(0);
    };
    const Tensor left = as_batch(a), right = as_batch(b);
    const auto c =
        queue.eval(gc::full({left.shape()[0], left.shape()[1], right.shape()[2]}, 7, a.dtype()));
    const auto verdict = try_with_residues(gc::detail::Internals::stream(queue),
                                           {left, right, c, false, false, 1, 0}, instructions);
    if (queue.download<int>(verdict)[0] == 1)
      return gemm_error(left, right, {}, [&] { return Tensor(c); });
    BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.sum(c != 7)), 0);
    return std::nullopt;
  }

  /// Random, with `change` applied to each element and its index.
  Tensor changed(const Dims& shape, DType dtype,
                 const std::function<cdouble(cdouble, const Dims&)>& change) {
    Host host = to_host(random_tensor(shape, dtype));
    for (const auto& index : indices(shape)) host[index] = change(host[index], index);
    return to_device(host, dtype);
  }

  /// Those of older cards, because the forced back end tests the newest.
  gc::detail::MatrixInstructions instructions =
      std::min(gc::detail::device_of(queue.context()).capabilities().matrix_instructions,
               gc::detail::MatrixInstructions::mma_sync);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(ozaki, Residues, *needs_room_for_tensor_cores())

BOOST_AUTO_TEST_CASE(dense_values_go_through_the_residues, *label("slow")) {
  for (const auto dtype : doubles) {
    BOOST_CHECK_LT(
        error_of_residues(random_tensor({131, 150}, dtype), random_tensor({150, 259}, dtype))
            .value_or(1),
        tolerance);
    BOOST_CHECK_LT(
        error_of_residues(random_tensor({1, 1}, dtype), random_tensor({1, 1}, dtype)).value_or(1),
        tolerance);
  }
}

BOOST_AUTO_TEST_CASE(ops_batches_views_and_factors, *label("slow")) {
  for (const auto dtype : doubles) {
    const auto out = random_tensor({2, 7, 10}, dtype).transpose({0, 2, 1}).slice(1, {}, {}, -2);
    const cdouble alpha(0.5, dtype == DType::c128 ? 2 : 0);
    BOOST_CHECK_LT(gemm_error(random_tensor({2, 100, 5}, dtype), random_tensor({7, 100}, dtype),
                              {.op_a = Op::adjoint,
                               .op_b = Op::adjoint,
                               .alpha = alpha,
                               .beta = alpha,
                               .out = out,
                               .backend = forced}),
                   tolerance);
    const auto x = random_tensor({dtype == DType::f64 ? 390 : 30, 100}, dtype);
    BOOST_CHECK_LT(gemm_error(x, x, {.op_b = Op::adjoint, .backend = forced}), tolerance);
  }
}

// Plain arithmetic would round these sums, so this also shows that the residues were used.
BOOST_AUTO_TEST_CASE(integer_results_are_exact_though_their_terms_are_too_long) {
  constexpr double x = 0x1p40 + 1;
  const auto a = queue.upload(std::array{x, x + 1}, {1, 2});
  const auto b = queue.upload(std::array{x, 1 - x, x, 1 - x}, {2, 2}).transpose();
  CHECK_VALUES(queue.download<double>(queue.gemm(a, b, {.backend = forced})), {1, 1});
  const auto turned = queue.eval(a * cdouble(1, -1));
  CHECK_VALUES(queue.download<cdouble>(queue.gemm(turned, b, {.backend = forced})),
               {cdouble(1, -1), cdouble(1, -1)});
}

BOOST_AUTO_TEST_CASE(parallel_lines_of_any_norm_do_not_wrap_round_the_moduli) {
  for (const auto dtype : doubles) {
    // The norms run through a power of two, and each result is as large as its norms allow.
    const auto a = changed({120, 64}, dtype, [](cdouble, const Dims& at) {
      return std::exp2(static_cast<double>(at[0]) / 100) * (at[0] % 2 == 0 ? 1 : -1);
    });
    BOOST_CHECK_LT(error_of_residues(a, queue.eval(a.transpose())).value_or(1), 4 * tolerance);
  }
}

BOOST_AUTO_TEST_CASE(lines_may_have_any_scale_or_be_zero) {
  for (const auto dtype : doubles) {
    const auto a = changed({21, 100}, dtype, [](cdouble value, const Dims& at) {
      return at[0] == 3 ? 0 : value * std::pow(1e12, at[0] - 10);
    });
    BOOST_CHECK_LT(error_of_residues(a, queue.eval(a.transpose())).value_or(1), tolerance);
  }
}

BOOST_AUTO_TEST_CASE(norms_pass_up_to_the_ends_of_their_range) {
  // Each line has 64 values of one size, so its norm is 8 times that.
  const auto error_at = [&](double exponent) {
    const auto a = changed({3, 64}, DType::f64, [&](cdouble value, const Dims&) {
      return std::copysign(std::exp2(exponent - 3), value.real());
    });
    return error_of_residues(a, queue.eval(a.transpose()));
  };
  for (const double sign : {-1, 1}) {
    BOOST_CHECK_LT(error_at(sign * 449.9).value_or(1), tolerance);
    BOOST_CHECK(!error_at(sign * 450.1));
  }
}

BOOST_AUTO_TEST_CASE(what_residues_would_round_too_much_takes_plain_arithmetic, *label("slow")) {
  for (const auto dtype : doubles) {
    const auto graded = [&](double base) {
      return changed({9, 40}, dtype,
                     [&](cdouble value, const Dims& at) { return value * std::pow(base, at[1]); });
    };
    const auto triangle = changed(
        {40, 40}, dtype, [](cdouble value, const Dims& at) { return at[1] <= at[0] ? value : 0; });
    const auto scaled = [&](double factor) { return queue.eval(graded(1) * factor); };
    for (const auto& [a, b] : {std::pair{graded(10), graded(0.1).transpose()},
                               {triangle, triangle},
                               {scaled(1e-170), graded(1).transpose()},
                               {graded(1), scaled(1e170).transpose()}}) {
      BOOST_CHECK(!error_of_residues(a, b));
      const auto out = random_tensor({a.shape()[0], b.shape()[1]}, dtype);
      BOOST_CHECK_LT(gemm_error(a, b, {.backend = forced}), tolerance);
      BOOST_CHECK_LT(gemm_error(a, b, {.beta = 1, .out = out, .backend = forced}), tolerance);
    }
  }
}

BOOST_AUTO_TEST_CASE(one_entry_just_under_the_bound_refuses_the_whole_batch) {
  // The last row and the last column have 50 ones each, of which `shared` meet.
  const auto passes = [&](std::int64_t shared) {
    const auto a = changed({2, 130, 100}, DType::f64, [](cdouble, const Dims& at) {
      return at[0] == 1 && at[1] == 129 && at[2] >= 50 ? 0 : 1;
    });
    const auto b = changed({2, 100, 258}, DType::f64, [&](cdouble, const Dims& at) {
      return at[0] == 1 && at[2] == 257 && (at[1] + shared) / 50 != 1 ? 0 : 1;
    });
    return error_of_residues(a, b).has_value();
  };
  BOOST_CHECK(!passes(17));
  BOOST_CHECK(passes(19));
}

BOOST_AUTO_TEST_CASE(a_complex_step_keeps_its_digits) {
  const auto x = random_tensor({8, 200}, DType::f64), y = random_tensor({8, 200}, DType::f64);
  const auto w = random_tensor({200, 8}, DType::f64);
  const auto complex_w = queue.eval(gc::cast(w, DType::c128));
  BOOST_CHECK(error_of_residues(queue.eval(gc::make_complex(x, y)), complex_w));
  for (const double step : {0x1p-10, 0x1p-70, 0x1p-700}) {
    const auto stepped = queue.eval(gc::make_complex(x, step * y));
    const auto derivative = [&] {
      return queue.eval(imag(queue.gemm(stepped, complex_w, {.backend = forced})) / step);
    };
    BOOST_CHECK_LT(gemm_error(y, w, {}, derivative), tolerance);
  }
}

BOOST_AUTO_TEST_CASE(infinities_and_nan_spread_as_usual) {
  const auto a = queue.upload(std::array<double, 6>{1, 2, INFINITY, 1, NAN, 1}, {3, 2});
  const auto c = queue.download<double>(
      queue.gemm(a, queue.eval(gc::full({2, 1}, -1, DType::f64)), {.backend = forced}));
  BOOST_CHECK(c[0] == -3 && c[1] == -INFINITY && std::isnan(c[2]));
}

BOOST_AUTO_TEST_CASE(a_depth_that_could_overflow_the_sums_takes_plain_arithmetic) {
  const auto ones = queue.eval(gc::full({2, 1 << 18}, 1, DType::f64));
  CHECK_VALUES(queue.download<double>(queue.gemm(ones, ones.slice(0, 0, 1),
                                                 {.op_b = Op::transpose, .backend = forced})),
               {1 << 18, 1 << 18});
}

BOOST_AUTO_TEST_CASE(the_host_does_not_wait_for_the_verdict, *needs_gates()) {
  const auto a = queue.upload(std::array{1., 2., 3., 4.}, {2, 2});
  const auto out = queue.gemm(a, a, {.backend = forced});
  BOOST_CHECK(Gate(queue).does_not_block(
      [&] { queue.gemm(a, a, {.beta = 1, .out = out, .backend = forced}); }));
  CHECK_VALUES(queue.download<double>(out), {14, 20, 30, 44});
}

BOOST_AUTO_TEST_CASE(other_types_are_refused) {
  const auto a = queue.zeros({2, 2}, DType::c64);
  CHECK_FAILS(Unsupported, "takes f64 and c128, not c64", queue.gemm(a, a, {.backend = forced}));
}

BOOST_AUTO_TEST_CASE(kernels_that_a_driver_miscompiles_are_never_trusted, *label("slow")) {
  for (const auto& [right, wrong] :
       {std::pair{"leading * base + (lost * base + low)", "(high + low) * base"},
        {"least < LEAST_MAGNITUDES * job.depth", "false"}}) {
    const ScopedVariable replace("SPY_REPLACE", right), with("SPY_WITH", wrong);
    gc::Queue broken{gc::Context({.cache = {.mode = gc::CacheMode::off}})};
    const auto a = broken.zeros({2, 2}, DType::f64);
    CHECK_FAILS(Unsupported, "wrong answer", broken.gemm(a, a, {.backend = forced}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
