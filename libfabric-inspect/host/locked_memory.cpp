#include "host/locked_memory.hpp"

#include <fmt/format.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "base/file.hpp"

namespace fabric_inspect::host {

LockedMemoryLimit read_locked_memory_limit() {
  static_assert(RLIM64_INFINITY == LockedMemoryLimit::kUnlimited);
  rlimit64 limit{RLIM64_INFINITY, RLIM64_INFINITY};
  ::getrlimit64(RLIMIT_MEMLOCK, &limit);
  return {.soft = limit.rlim_cur, .hard = limit.rlim_max};
}

bool may_exceed_locked_memory_limit() {
  // The root of a rootless container has every capability, but the kernel honours only the first user namespace's.
  constexpr ino_t first_user_namespace = 0xeffffffd;
  struct stat user_namespace {};
  if (::stat("/proc/self/ns/user", &user_namespace) == 0 && user_namespace.st_ino != first_user_namespace) return false;
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  return ::syscall(SYS_capget, &header, sets.data()) == 0 && (sets[0].effective & (1U << CAP_IPC_LOCK)) != 0;
}

std::string describe_locked_memory(std::uint64_t bytes) {
  if (bytes == LockedMemoryLimit::kUnlimited) return "unlimited";
  if (bytes >= kMebibyte && bytes % kMebibyte == 0) return fmt::format("{} MiB", bytes / kMebibyte);
  return fmt::format("{} KiB", bytes / 1024);
}

std::string how_to_raise(const LockedMemoryLimit& limit) {
  return fmt::format(
      "{}; under Slurm, set LimitMEMLOCK=infinity in slurmd's unit and PropagateResourceLimitsExcept=MEMLOCK in "
      "slurm.conf",
      limit.hard == LockedMemoryLimit::kUnlimited
          ? "run 'ulimit -l unlimited'"
          : "add '* - memlock unlimited' to /etc/security/limits.conf and log in again");
}

}  // namespace fabric_inspect::host
