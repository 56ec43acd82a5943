#include "launch/launcher_processes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <set>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "host/sysfs.hpp"

namespace fabric_inspect::launch {

namespace {

constexpr std::size_t kLongestLine = 4096;

struct Pipe {
  Descriptor from;
  Descriptor to;
};

AccessError cannot_start() {
  return {"cannot start the launcher: " + system_message(errno), "see 'ulimit -n' and 'ulimit -u'"};
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot_start();
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Not by posix_spawn(), which cannot ask for a signal at the parent's death.
pid_t start_in_own_session(LauncherCall call, char* const* environment, const Descriptor& output) {
  const std::vector<char*> arguments = null_terminated(call.arguments);
  const std::string complaint = call.arguments[0] + ": command not found\n";
  const Pipe input = make_pipe();
  if (::write(input.to.get(), call.input.data(), call.input.size()) < 0) throw cannot_start();
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) throw cannot_start();
  if (child > 0) return child;

  ::setsid();
  for (const int number : {SIGTERM, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  ::dup2(input.from.get(), STDIN_FILENO);
  ::dup2(output.get(), STDOUT_FILENO);
  ::dup2(output.get(), STDERR_FILENO);
  if (::getppid() == parent) ::execvpe(arguments[0], arguments.data(), environment);
  ::_exit(::write(STDERR_FILENO, complaint.data(), complaint.size()) < 0 ? 126 : 127);
}

}  // namespace

LauncherProcesses::LauncherProcesses(LaunchPlan plan) {
  const std::vector<char*> environment = null_terminated(plan.environment);
  try {
    for (LauncherCall& call : plan.calls) {
      Pipe output = make_pipe();
      ::fcntl(output.from.get(), F_SETFL, O_NONBLOCK);
      processes_.push_back(
          {start_in_own_session(std::move(call), environment.data(), output.to), std::move(output.from)});
    }
  } catch (const AccessError&) {
    kill_sessions();
    throw;
  }
}

LauncherProcesses::~LauncherProcesses() {
  end(Instant::min(), [](std::size_t, std::string_view) {});
  for (const Process& process : processes_) ::waitpid(process.id, nullptr, WNOHANG);
}

void LauncherProcesses::read(const LineHandler& handle) {
  std::array<char, 65536> block;
  for (std::size_t call = 0; call < processes_.size(); ++call) {
    Process& process = processes_[call];
    const ssize_t size = process.output ? ::read(process.output.get(), block.data(), block.size()) : -1;
    if (size < 0) continue;
    if (size == 0) process.output = Descriptor();
    process.unread.append(block.data(), size);
    const bool takes_all = size == 0 || process.unread.size() - (process.unread.rfind('\n') + 1) > kLongestLine;
    const std::size_t whole = takes_all ? process.unread.size() : process.unread.rfind('\n') + 1;
    for (const std::string_view line : split(std::string_view(process.unread).substr(0, whole), "\r\n")) {
      handle(call, line.substr(0, kLongestLine));
    }
    process.unread.erase(0, whole);
  }
}

/// A process that has ended is not reaped before the end, so that no other can get the number of its session.
std::optional<int> LauncherProcesses::exit_status(std::size_t call) const {
  siginfo_t state{};
  if (::waitid(P_PID, processes_[call].id, &state, WEXITED | WNOHANG | WNOWAIT) != 0) return 0;
  if (state.si_pid == 0) return std::nullopt;
  return state.si_status + (state.si_code == CLD_EXITED ? 0 : 128);
}

bool LauncherProcesses::have_all_ended() const {
  for (std::size_t call = 0; call < processes_.size(); ++call) {
    if (!exit_status(call)) return false;
  }
  return true;
}

void LauncherProcesses::wait_until(Instant deadline, const LineHandler& handle) {
  Clock& clock = system_clock();
  while (!have_all_ended() && clock.now() < deadline) {
    read(handle);
    clock.sleep_until(clock.now() + std::chrono::milliseconds(5));
  }
  read(handle);
}

void LauncherProcesses::end(Instant deadline, const LineHandler& handle) {
  constexpr std::chrono::milliseconds time_to_die{200};
  const auto ignore = [](std::size_t, std::string_view) {};
  wait_until(deadline, handle);
  // Asked, srun and mpirun end what they have started elsewhere. What they say of that is no news.
  for (const Process& process : processes_) ::kill(process.id, SIGTERM);
  wait_until(system_clock().now() + kTimeToEnd - time_to_die, ignore);
  kill_sessions();
  wait_until(system_clock().now() + time_to_die, ignore);
}

void LauncherProcesses::kill_sessions() const {
  std::set<pid_t> sessions;
  for (const Process& process : processes_) sessions.insert(process.id);
  for (const std::string& entry : host::list_folder("/proc")) {
    const auto id = parse_number<pid_t>(entry);
    if (id && (sessions.contains(*id) || sessions.contains(::getsid(*id)))) ::kill(*id, SIGKILL);
  }
}

}  // namespace fabric_inspect::launch
