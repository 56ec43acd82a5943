#include "host/cpus.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <array>

namespace fabric_inspect::host {
namespace {

/// Room for 8,192 CPUs, the most that a kernel can be built for. One cpu_set_t holds 1,024.
using CpuMask = std::array<cpu_set_t, 8>;

}  // namespace

CpuList given_cpus() {
  CpuMask mask{};
  ::sched_getaffinity(0, sizeof mask, mask.data());
  CpuList cpus;
  for (unsigned cpu = 0; cpu < 8 * sizeof mask; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool run_on_cpus(const CpuList& cpus) {
  CpuMask mask{};
  for (const unsigned cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  return ::sched_setaffinity(0, sizeof mask, mask.data()) == 0;
}

std::string describe_cpus(const CpuList& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

}  // namespace fabric_inspect::host
