#include "host/machine.hpp"

#include <algorithm>
#include <tuple>

namespace fabric_inspect::host {

const AdapterPlace* Machine::find_adapter(std::string_view name) const {
  const auto found = std::ranges::find(adapters, name, &AdapterPlace::name);
  return found == adapters.end() ? nullptr : &*found;
}

CpuList choose_polling_cpus(const Machine& machine, std::string_view adapter, const CpuList& given, std::size_t count,
                            const CpuList& taken) {
  const auto holds = [](const CpuList& cpus, unsigned cpu) { return std::ranges::find(cpus, cpu) != cpus.end(); };
  const AdapterPlace* place = machine.find_adapter(adapter);
  CpuList chosen;
  CpuList busy = taken;
  CpuList left = given;
  while (chosen.size() < count && !left.empty()) {
    CpuList on_busy_cores;
    for (const CpuList& core : machine.cores) {
      if (std::ranges::find_first_of(core, busy) == core.end()) continue;
      on_busy_cores.insert(on_busy_cores.end(), core.begin(), core.end());
    }
    const auto best = std::ranges::min_element(left, {}, [&](unsigned cpu) {
      const bool is_far = place != nullptr && !holds(place->near_cpus, cpu);
      // CPU 0 takes more interrupts and housekeeping than any other.
      return std::tuple(holds(busy, cpu), holds(on_busy_cores, cpu), is_far, cpu == 0);
    });
    chosen.push_back(*best);
    busy.push_back(*best);
    left.erase(best);
  }
  return chosen;
}

}  // namespace fabric_inspect::host
