#include "support/progress.hpp"

#include <unistd.h>

namespace cltool {

void print_line(const std::string& line, Colour colour) {
  if (colour != Colour::plain && ::isatty(STDOUT_FILENO) != 0 &&
      detail::environment("NO_COLOR").empty()) {
    fmt::print("\033[{}m{}\033[0m\n", colour == Colour::red ? 31 : 32, line);
  } else {
    fmt::print("{}\n", line);
  }
  std::fflush(stdout);
}

Progress::Progress(std::size_t total) : total_(total), is_terminal_(::isatty(STDERR_FILENO) != 0) {}

void Progress::begin(const std::string& name) const {
  if (!is_terminal_) return;
  const Seconds each = (std::chrono::steady_clock::now() - start_) /
                       static_cast<double>(std::max<std::size_t>(done_, 1));
  const auto left = done_ == 0 ? ""
                               : fmt::format(", about {:.0f} s left",
                                             each.count() * static_cast<double>(total_ - done_));
  fmt::print(stderr, "\r[{}/{}] {:.45}{}", done_ + 1, total_, name, left);
}

void Progress::end() {
  ++done_;
  if (is_terminal_) fmt::print(stderr, "\r{:79}\r", "");
}

}  // namespace cltool
