// tests/cltool/test_files.py covers the files that NumPy itself writes and reads.
#include "core/dtypes.hpp"
#include "core/file.hpp"
#include "io/npy_header.hpp"
#include "support/support.hpp"

using namespace test;

BOOST_FIXTURE_TEST_SUITE(npy, Fixture)

BOOST_AUTO_TEST_CASE(every_dtype_and_shape_comes_back) {
  const TestFolder folder;
  for (const auto dtype : gc::detail::all_dtypes) {
    for (const Dims& shape : {Dims{}, Dims{0, 3}, Dims{2, 3}}) {
      const auto x = random_tensor(shape, dtype);
      save_npy(queue, folder / "x.npy", x);
      const auto loaded = load_npy(queue, folder / "x.npy");
      BOOST_CHECK(loaded.dtype() == dtype && distance(to_host(loaded), to_host(x)) == 0);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_file_that_claims_too_much_is_refused_before_any_allocation) {
  const TestFolder folder;
  const auto allocations = context.memory_stats().driver_allocations;
  const auto claiming = [&](const Dims& shape) {
    return folder.write("x.npy", gc::detail::format_npy_header(DType::f64, shape));
  };
  CHECK_FAILS(IoError, "x.npy is cut short", load_npy(queue, claiming({1 << 28})));
  CHECK_FAILS(IoError, "overflows", load_npy(queue, claiming({1L << 40, 1L << 40})));
  BOOST_CHECK_EQUAL(context.memory_stats().driver_allocations, allocations);
  const auto whole = gc::detail::format_npy_header(DType::u8, {2}) + "ab";
  for (std::size_t size = 0; size < whole.size(); ++size)
    BOOST_CHECK_THROW(load_npy(queue, folder.write("x.npy", whole.substr(0, size))), gc::IoError);
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_the_old_file) {
  const TestFolder folder;
  const auto file = folder.write("x.npy", "old");
  const gc::Context other;
  CHECK_FAILS(InvalidArgument, "another Context",
              save_npy(queue, file, gc::Queue(other).zeros({4}, DType::f32)));
  BOOST_CHECK_EQUAL(gc::detail::read_file(file), "old");
  BOOST_CHECK_EQUAL(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1);
}

BOOST_AUTO_TEST_SUITE_END()
