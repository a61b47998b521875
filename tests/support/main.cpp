#include <boost/test/results_collector.hpp>
#include <boost/test/tree/traverse.hpp>
#include <boost/test/tree/visitor.hpp>
#include <boost/test/unit_test.hpp>
#include <iostream>

namespace {

namespace boost_test = boost::unit_test;

/// Prints "suite/case label..." for tests/discover.cmake.
struct Lister : boost_test::test_tree_visitor {
  void visit(const boost_test::test_case& test) override {
    const auto& suite = boost_test::framework::get<boost_test::test_suite>(test.p_parent_id);
    std::cout << suite.p_name << '/' << test.p_name;
    for (const char* label : {"host", "modest", "waits", "alone", "slow"}) {
      if (suite.has_label(label) || test.has_label(label)) std::cout << ' ' << label;
    }
    std::cout << '\n';
  }
};

bool needs_nothing() { return true; }

void list_cases(char** argv) {
  boost_test::framework::init(needs_nothing, 1, argv);
  boost_test::framework::finalize_setup_phase();
  Lister lister;
  traverse_test_tree(boost_test::framework::master_test_suite().p_id, lister, true);
}

int run_cases(int argc, char** argv) {
  constexpr int skipped = 77;  // For CTest.
  if (const int status = boost_test::unit_test_main(needs_nothing, argc, argv); status != 0)
    return status;
  const auto all = boost_test::framework::master_test_suite().p_id;
  return boost_test::results_collector.results(all).p_test_cases_passed == 0 ? skipped : 0;
}

}  // namespace

int main(int argc, char** argv) {
  // Boost would take a driver's own use of signals and child processes for a failure.
  ::setenv("BOOST_TEST_CATCH_SYSTEM_ERRORS", "no", 0);
  if (argc != 2 || argv[1] != std::string_view("--list-cases")) return run_cases(argc, argv);
  list_cases(argv);
}
