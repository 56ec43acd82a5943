#include "ibfw/device_list.hpp"

#include <algorithm>
#include <ostream>
#include <vector>

#include "base/text.hpp"
#include "common/table.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::cli {

void print_device_list(std::ostream& out, std::span<const ListedDevice> devices, bool in_full) {
  constexpr std::size_t most_lines = 16;
  std::vector<std::string> folded;
  std::vector<const ListedDevice*> lines;
  for (const ListedDevice& device : devices) {
    const std::string& short_name = device.host ? *device.host : device.name;
    if (!in_full && devices.size() > most_lines && jobs::is_plain_host_name(short_name)) {
      folded.push_back(short_name);
    } else {
      lines.push_back(&device);
    }
  }
  if (!folded.empty()) out << "  " << jobs::compress_host_list(folded) << '\n';

  std::ranges::stable_sort(lines, natural_less, &ListedDevice::name);
  const std::size_t shown = in_full ? lines.size() : std::min(lines.size(), most_lines);
  Table table({{""}, {""}, {""}});
  for (const ListedDevice* device : std::span(lines).first(shown)) {
    table.add_row({device->name, raw(device->id.guid) != 0 ? to_string(device->id) : "",
                   device->lid ? "LID " + to_string(*device->lid) : "no LID"});
  }
  table.print(out, 2);
  if (shown < lines.size()) out << "  and " << with_commas(lines.size() - shown) << " more; --list shows all\n";
}

}  // namespace fabric_inspect::cli
