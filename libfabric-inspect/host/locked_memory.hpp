// The limit on locked memory (ulimit -l), against which every buffer and queue of a verbs program counts.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace fabric_inspect::host {

/// In bytes.
struct LockedMemoryLimit {
  static constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t soft = kUnlimited;  // the one in force
  std::uint64_t hard = kUnlimited;  // as far as the process may raise it
};

LockedMemoryLimit read_locked_memory_limit();

/// Whether this process has CAP_IPC_LOCK, which sets the limit aside.
bool may_exceed_locked_memory_limit();

/// "64 KiB", "8 MiB" or "unlimited".
std::string describe_locked_memory(std::uint64_t bytes);

/// What to change, in a shell, in the system's settings and under Slurm.
std::string how_to_raise(const LockedMemoryLimit& limit);

}  // namespace fabric_inspect::host
