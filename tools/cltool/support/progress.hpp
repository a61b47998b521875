#pragma once

#include "support/common.hpp"

namespace cltool {

enum class Colour { plain, red, green };

/// Prints to standard output, in colour only on a terminal and without NO_COLOR.
void print_line(const std::string& line, Colour colour = Colour::plain);

/// On a terminal, one line on standard error with the time left. Elsewhere, nothing.
class Progress {
 public:
  explicit Progress(std::size_t total);
  void begin(const std::string& name) const;
  /// Clears the line, so that a result can be printed.
  void end();
  bool is_shown() const { return is_terminal_; }

 private:
  std::size_t total_, done_ = 0;
  bool is_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace cltool
