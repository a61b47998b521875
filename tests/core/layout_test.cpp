#include "core/layout.hpp"

#include "core/dtypes.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

using namespace test;
using namespace gc::detail;

BOOST_AUTO_TEST_SUITE(layout, *boost::unit_test::label("host"))

BOOST_AUTO_TEST_CASE(dims_count_from_the_end_and_refuse_a_ninth_entry) {
  const Dims dims{2, 3U, std::size_t{4}};
  BOOST_CHECK_EQUAL(dims[-1], 4);
  BOOST_CHECK_EQUAL(to_string(dims), "(2, 3, 4)");
  BOOST_CHECK_EQUAL(to_string(Dims{5}), "(5,)");
  CHECK_FAILS(InvalidArgument, "no entry 3", dims[3]);
  CHECK_FAILS(InvalidArgument, "at most 8", Dims(std::vector<int>(9)));
}

BOOST_AUTO_TEST_CASE(slices_follow_python) {
  const auto ten = contiguous_layout({10}, DType::f32);
  const auto sliced = [&](std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                          std::int64_t step) {
    const auto view = slice(ten, 0, start, stop, step);
    return Dims{view.offset, view.shape[0], view.strides[0]};
  };
  BOOST_CHECK_EQUAL(sliced({}, {}, -1), (Dims{9, 10, -1}));
  BOOST_CHECK_EQUAL(sliced(-3, 100, 1), (Dims{7, 3, 1}));
  BOOST_CHECK_EQUAL(sliced(8, 1, -3), (Dims{8, 3, -3}));
  BOOST_CHECK_EQUAL(sliced(5, 2, 1)[1], 0);
  BOOST_CHECK_EQUAL(sliced({}, {}, INT64_MIN)[0], 9);
  CHECK_FAILS(InvalidArgument, "step", sliced({}, {}, 0));
}

BOOST_AUTO_TEST_CASE(reshape_keeps_a_view_where_strides_allow) {
  const auto padded = slice(contiguous_layout({4, 6, 10}, DType::f32), 2, 0, 8, 1);
  BOOST_CHECK_EQUAL(reshape(padded, {24, 2, -1}).strides, (Dims{10, 4, 1}));
  BOOST_CHECK_EQUAL(reshape(padded, {3, 8, 8}).strides, (Dims{80, 10, 1}));
  CHECK_FAILS(InvalidArgument, "needs a copy", reshape(padded, {4, 48}));
  CHECK_FAILS(InvalidArgument, "do not fit", reshape(padded, {5, -1}));
  CHECK_FAILS(InvalidArgument, "more than one -1", reshape(padded, {-1, -1}));
}

BOOST_AUTO_TEST_CASE(a_view_as_another_type_rescales_the_last_axis) {
  const auto spectrum = contiguous_layout({3, 5}, DType::c64);
  BOOST_CHECK_EQUAL(reinterpret(spectrum, DType::f32).shape, (Dims{3, 10}));
  CHECK_FAILS(InvalidArgument, "not a whole number", reinterpret(spectrum, DType::c128));
  CHECK_FAILS(InvalidArgument, "contiguous last axis",
              reinterpret(transpose(spectrum, {}), DType::f32));
}

BOOST_AUTO_TEST_CASE(dtypes_keep_the_numbers_that_were_released) {
  const std::vector<std::string> released{"boolean", "i8",  "u8",  "i16", "u16", "i32", "u32",
                                          "i64",     "u64", "f16", "f32", "f64", "c64", "c128"};
  for (std::size_t number = 0; number < released.size(); ++number)
    BOOST_CHECK_EQUAL(to_string(static_cast<DType>(number)), released[number]);
  CHECK_FAILS(InvalidArgument, "not a DType", size_of(static_cast<DType>(200)));
}

BOOST_AUTO_TEST_CASE(promotion_is_numpys) {
  using enum DType;
  for (const auto& [a, b, result] : std::vector<std::array<DType, 3>>{{boolean, i8, i8},
                                                                      {u8, i8, i16},
                                                                      {u16, i32, i32},
                                                                      {u32, i8, i64},
                                                                      {u64, i8, f64},
                                                                      {u8, f16, f16},
                                                                      {i16, f16, f32},
                                                                      {i32, f32, f64},
                                                                      {i16, c64, c64},
                                                                      {u32, c64, c128},
                                                                      {f64, c64, c128},
                                                                      {f16, c64, c64},
                                                                      {u8, u64, u64}}) {
    BOOST_CHECK_EQUAL(promote(a, b), result);
    BOOST_CHECK_EQUAL(promote(b, a), result);
  }
}

BOOST_AUTO_TEST_CASE(sizes_are_read_as_people_write_them) {
  BOOST_CHECK_EQUAL(parse_bytes(" 1.5 GiB", "size"), 3U << 29);
  BOOST_CHECK_EQUAL(parse_bytes("500m", "size"), 500U << 20);
  BOOST_CHECK_EQUAL(parse_bytes("4096", "size"), 4096U);
  for (const char* bad : {"", "-1", "lots", "1,5G", "nan"})
    CHECK_FAILS(InvalidArgument, "not a size", parse_bytes(bad, "size"));
}

BOOST_AUTO_TEST_SUITE_END()
