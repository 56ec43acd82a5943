#include <array>

#include "base/text.hpp"
#include "common/table.hpp"
#include "ibrtt/reports.hpp"

namespace fabric_inspect::rtt {
namespace {

cli::Cell ranges_or_unknown(const std::vector<unsigned>& numbers) {
  return numbers.empty() ? cli::Cell(std::nullopt) : host::describe_cpus(numbers);
}

cli::Cell describe_gpus(const host::AdapterPlace& adapter) {
  if (!adapter.gpu_nearness) return std::nullopt;
  constexpr std::array ways{"same PCIe switch", "same host bridge", "same NUMA node", "same socket", "across sockets"};
  std::vector<std::string> names;
  names.reserve(adapter.nearest_gpus.size());
  for (const host::Gpu& gpu : adapter.nearest_gpus) names.push_back(gpu.name.value_or(gpu.pci_address));
  return join(names) + " (" + ways[static_cast<std::size_t>(*adapter.gpu_nearness)] + ")";
}

}  // namespace

void print_topology(std::ostream& out, const host::Machine& machine) {
  cli::Table table(
      {{"ADAPTER"}, {"PCI ADDRESS"}, {"PCIE LINK", cli::Align::right}, {"NUMA"}, {"CPUS"}, {"NEAREST GPUS"}});
  for (const host::AdapterPlace& adapter : machine.adapters) {
    const auto& link = adapter.pcie_bytes_per_second;
    table.add_row(
        {adapter.name, adapter.pci_address, link ? cli::Cell(describe_figure(*link, Metric::bandwidth)) : std::nullopt,
         ranges_or_unknown(adapter.numa_nodes), ranges_or_unknown(adapter.near_cpus), describe_gpus(adapter)});
  }
  table.print(out);
}

}  // namespace fabric_inspect::rtt
