#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/clock.hpp"
#include "base/descriptor.hpp"
#include "base/file.hpp"

namespace fabric_inspect {
namespace {

constexpr std::size_t kMostOutput = 64 * kMebibyte;

struct ChildStream {
  Descriptor pipe;
  std::string* text;
};

/// Adds the child's two output streams to `streams`. Returns 0 where it did not start.
pid_t start_child(std::vector<std::string> command, char* const* environment, ProgramResult& result,
                  std::vector<ChildStream>& streams) {
  std::vector<Descriptor> write_ends;
  for (std::string* text : {&result.out, &result.err}) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
      result.start_error = errno;
      return 0;
    }
    streams.push_back({Descriptor(ends[0]), text});
    write_ends.emplace_back(ends[1]);
  }
  const std::vector<char*> arguments = null_terminated(command);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, write_ends[0].get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, write_ends[1].get(), STDERR_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  result.start_error = ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment);
  ::posix_spawn_file_actions_destroy(&actions);
  return result.start_error == 0 ? child : 0;
}

/// False at the stream's end.
bool read_some(const ChildStream& stream) {
  std::array<char, 65536> buffer;
  const ssize_t size = ::read(stream.pipe.get(), buffer.data(), buffer.size());
  if (size < 0) return errno == EINTR;
  stream.text->append(buffer.data(), static_cast<std::size_t>(size));
  return size > 0 && stream.text->size() <= kMostOutput;
}

void drain(std::vector<ChildStream> streams, Instant deadline, const std::stop_token& stop) {
  while (!streams.empty() && !stop.stop_requested() && system_clock().now() < deadline) {
    std::vector<pollfd> watched;
    watched.reserve(streams.size());
    for (const ChildStream& stream : streams) watched.push_back({.fd = stream.pipe.get(), .events = POLLIN});
    constexpr int kMilliseconds = 20;
    ::poll(watched.data(), watched.size(), kMilliseconds);
    for (std::size_t i = streams.size(); i-- > 0;) {
      if (watched[i].revents != 0 && !read_some(streams[i])) streams.erase(streams.begin() + static_cast<long>(i));
    }
  }
}

std::optional<int> reap(pid_t child, Instant deadline) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = ::waitpid(child, &status, WNOHANG)) == 0) {
    if (system_clock().now() >= deadline) ::kill(child, SIGKILL);
    system_clock().sleep_until(system_clock().now() + std::chrono::milliseconds(1));
  }
  return ended == child && WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt;
}

}  // namespace

std::vector<std::string> this_environment() {
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) variables.emplace_back(*each);
  return variables;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

std::vector<ProgramResult> run_programs(const std::vector<std::vector<std::string>>& commands, Duration limit,
                                        const std::stop_token& stop,
                                        const std::optional<std::vector<std::string>>& environment) {
  std::vector<std::string> variables = environment ? *environment : this_environment();
  const std::vector<char*> pointers = null_terminated(variables);
  const Instant deadline = system_clock().now() + limit;
  std::vector<ProgramResult> results(commands.size());
  std::vector<pid_t> children(commands.size());
  std::vector<ChildStream> streams;
  for (std::size_t i = 0; i < commands.size(); ++i)
    children[i] = start_child(commands[i], pointers.data(), results[i], streams);
  drain(std::move(streams), deadline, stop);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (children[i] != 0) results[i].exit_code = reap(children[i], stop.stop_requested() ? Instant::min() : deadline);
  }
  return results;
}

}  // namespace fabric_inspect
