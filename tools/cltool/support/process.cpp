#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace cltool {
namespace {

constexpr int program_not_found = 127;

}  // namespace

Child::Child(const std::function<void()>& body) {
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  id_ = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (id_ < 0) fail<Error>("cannot start a process: {}", std::strerror(errno));
  if (id_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(ends[1], STDOUT_FILENO);
    body();
    ::_exit(0);
  }
  ::close(ends[1]);
  output_ = ends[0];
}

Child::~Child() {
  if (id_ != 0) {
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }
  ::close(output_);
}

std::optional<std::string> Child::read_line(Seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!contains(unread_, "\n")) {
    const Seconds left = deadline - std::chrono::steady_clock::now();
    pollfd waiting{output_, POLLIN, 0};
    const int ready =
        ::poll(&waiting, 1, static_cast<int>(std::clamp(left.count() * 1e3, 0.0, 2e9)));
    if (ready < 0) continue;
    if (ready == 0) timed_out_ = patience;
    std::array<char, 4096> bytes{};
    const auto count = ready == 0 ? 0 : ::read(output_, bytes.data(), bytes.size());
    if (count <= 0) return std::nullopt;
    unread_.append(bytes.data(), static_cast<std::size_t>(count));
  }
  auto line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::optional<std::string> Child::failure() {
  if (timed_out_) ::kill(id_, SIGKILL);
  int status = 0;
  ::waitpid(std::exchange(id_, 0), &status, 0);
  if (timed_out_) return fmt::format("timed out after {:g} s", timed_out_->count());
  if (WIFSIGNALED(status)) return fmt::format("crashed: {}", ::strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == program_not_found) return "is not installed";
  return WEXITSTATUS(status) == 0
             ? std::nullopt
             : std::optional(fmt::format("exited with status {}", WEXITSTATUS(status)));
}

void Worker::serve(std::size_t first) const {
  // Drivers and peers print to standard output, which must not reach the results.
  std::FILE* results = ::fdopen(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  for (auto index = first; index < count_; ++index) {
    Json message;
    try {
      message["result"] = job_(index);
    } catch (const std::exception& error) {
      message["error"] = error.what();
    }
    fmt::print(results, "{}\n", dump(message));
    std::fflush(results);
    if (message.contains("error")) return;  // The driver may be in no state to go on.
  }
}

Json Worker::next() {
  const auto index = done_++;
  if (!patience_) return job_(index);
  if (!child_) child_.emplace([&] { serve(index); });
  const auto line = child_->read_line(*patience_);
  const auto message =
      line ? Json::parse(*line) : Json{{"error", child_->failure().value_or("ended early")}};
  if (message.contains("result")) return message["result"];
  child_.reset();
  throw Error(message["error"].get<std::string>());
}

std::string run_program(const std::vector<std::string>& arguments,
                        const std::map<std::string, std::string>& variables) {
  Child child([&] {
    for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (const auto& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
    pointers.push_back(nullptr);
    ::execvp(pointers[0], pointers.data());
    ::_exit(program_not_found);
  });
  std::string output;
  while (const auto line = child.read_line(std::chrono::hours(1))) output += *line + '\n';
  if (const auto failure = child.failure()) fail<Error>("{} {}", arguments[0], *failure);
  return output;
}

}  // namespace cltool
