#include "core/layout.hpp"

#include <set>

#include "core/dtypes.hpp"
#include "core/overlap.hpp"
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

BOOST_AUTO_TEST_CASE(windows_are_counted_along_the_axis_and_run_along_a_new_one) {
  const auto rows = contiguous_layout({10, 3}, DType::f32);
  const auto windows = sliding_window(rows, 0, 4, 3);
  BOOST_CHECK_EQUAL(windows.shape, (Dims{3, 3, 4}));
  BOOST_CHECK_EQUAL(windows.strides, (Dims{9, 1, 3}));
  BOOST_CHECK(overlaps_itself(windows));
  BOOST_CHECK(!overlaps_itself(sliding_window(rows, 0, 4, 4)));
  CHECK_FAILS(InvalidArgument, "length 11 does not fit", sliding_window(rows, 0, 11, 1));
  CHECK_FAILS(InvalidArgument, "the step is 0", sliding_window(rows, 0, 2, 0));
  CHECK_FAILS(InvalidArgument, "would have 9 axes",
              sliding_window(contiguous_layout(filled(8, 2), DType::u8), 0, 2, 1));
  BOOST_CHECK_EQUAL(expand_dims(rows, -1).shape, (Dims{10, 3, 1}));
  BOOST_CHECK(squeeze(expand_dims(rows, 1), 1) == rows);
  CHECK_FAILS(InvalidArgument, "must have the length 1", squeeze(rows, 1));
}

BOOST_AUTO_TEST_CASE(seeded_views_overlap_exactly_if_they_share_a_byte) {
  std::mt19937 random(5);
  const auto below = [&](std::int64_t stop) { return static_cast<std::int64_t>(random()) % stop; };
  const auto draw = [&] {
    const DType dtype = std::array{DType::u8, DType::f32, DType::c64}.at(random() % 3);
    auto view = reinterpret(contiguous_layout({5, 7, 6}, DType::c64), dtype);
    for (int axis = 0; axis < 3; ++axis) {
      const auto first = below(view.shape[axis]);
      view = slice(view, axis, first, {}, std::array{1, 2, 3, -1, -2}.at(random() % 5));
      view = slice(view, axis, 0, 1 + below(4), 1);
    }
    return random() % 2 == 0 ? view : transpose(view, {});
  };
  const auto bytes_of = [](const Layout& view) {
    std::set<std::int64_t> bytes;
    for (const auto& index : indices(view.shape)) {
      const auto at =
          std::inner_product(index.begin(), index.end(), view.strides.begin(), view.offset);
      for (int byte = 0; byte < item_bytes(view.dtype); ++byte)
        bytes.insert(at * item_bytes(view.dtype) + byte);
    }
    return bytes;
  };
  for (int round = 0; round < 3000; ++round) {
    const auto a = draw();
    const auto b = draw();
    const auto of_b = bytes_of(b);
    BOOST_REQUIRE_EQUAL(may_overlap(a, b), std::ranges::any_of(bytes_of(a), [&](std::int64_t byte) {
                          return of_b.contains(byte);
                        }));
    BOOST_REQUIRE(!overlaps_itself(a));
  }
  const auto image = contiguous_layout({40000, 30000}, DType::f32);
  BOOST_CHECK(!may_overlap(slice(image, 1, 0, 15000, 1), slice(image, 1, 15000, {}, 1)));
  BOOST_CHECK(!may_overlap(slice(image, 1, 0, {}, 2), slice(image, 1, 1, {}, 4)));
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
