#pragma once

#include <poll.h>
#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.hpp"
#include "launch/launchers.hpp"

namespace fabric_inspect::launch {

/// The launchers of one plan, while they run. Each has a session of its own: it cannot ask at the terminal, and all
/// that it has started here can be found. None outlasts this, nor this process.
class LauncherProcesses {
 public:
  /// Gets the place of the call in the plan, and a line of its output or errors.
  using LineHandler = std::function<void(std::size_t, std::string_view)>;

  explicit LauncherProcesses(LaunchPlan plan);
  LauncherProcesses(const LauncherProcesses&) = delete;
  LauncherProcesses& operator=(const LauncherProcesses&) = delete;
  ~LauncherProcesses();

  /// What has come so far.
  void read(const LineHandler& handle);
  /// As a shell gives it: 127 where the program was not found, and 128 more than a signal. Empty while it runs.
  std::optional<int> exit_status(std::size_t call) const;
  bool have_all_ended() const;

  /// Gives them until the deadline to end, and then ends them, which takes at most kTimeToEnd.
  void end(Instant deadline, const LineHandler& handle);
  static constexpr std::chrono::seconds kTimeToEnd{2};

 private:
  struct Process {
    pid_t id = 0;
    Descriptor output;
    std::string unread;
  };

  void wait_until(Instant deadline, const LineHandler& handle);
  void kill_sessions() const;

  std::vector<Process> processes_;
};

}  // namespace fabric_inspect::launch
