#include "tuning/search.hpp"

#include <thread>

#include "support/support.hpp"

using namespace gpucompute::detail;

BOOST_AUTO_TEST_SUITE(search, *boost::unit_test::label("host"))

BOOST_AUTO_TEST_CASE(moves_combine_and_a_wrong_answer_never_wins) {
  const auto measure = [](const Settings& settings) {
    return settings.at("a") == 9
               ? std::nullopt
               : std::optional(Seconds(100 - settings.at("a") - 5 * settings.at("b")));
  };
  const auto best = gpucompute::detail::search(
      {{"a", 0}, {"b", 0}}, {{{"a", 9}}, {{"a", 4}}, {{"b", 2}}, {{"b", 1}}}, Seconds(10), measure);
  BOOST_CHECK_EQUAL(to_string(best.value().settings), "a=4 b=2");
  BOOST_CHECK_GE(best.value().rejected, 1);
}

BOOST_AUTO_TEST_CASE(no_trial_starts_that_would_overrun) {
  const auto slow = [](const Settings&) {
    std::this_thread::sleep_for(Seconds(0.06));
    return Seconds(1);
  };
  BOOST_CHECK_EQUAL(
      gpucompute::detail::search({}, {{{"a", 1}}, {{"a", 2}}}, Seconds(0.1), slow).value().tried,
      1);
}

BOOST_AUTO_TEST_SUITE_END()
