#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "checks/host/host_checks.hpp"

namespace fabric_inspect::checks {

namespace {

/// The functions of one card. It may have two PCIe links for one port, as with Socket Direct, or two ports on one link.
class Card {
 public:
  void add(const host::AdapterFacts& function) {
    functions_.push_back(&function);
    Slot& slot = slots_
                     .try_emplace(function.pci_slot().value_or(function.name),
                                  Slot{*function.pcie, function.best_pcie.value_or(*function.pcie)})
                     .first->second;
    for (const host::LocalPort& port : function.ports) {
      if (!port.carries_data() || !port.link.rate()) continue;
      slot.needed += data_bytes_per_second(*port.link.rate());
      fastest_port_ = std::max(fastest_port_, data_bytes_per_second(*port.link.rate()));
    }
  }

  std::optional<Fault> judge() const {
    double has = 0, can = 0, needed = 0;
    std::vector<std::string> links, best_links, names;
    for (const auto& [address, slot] : slots_) {
      has += slot.link.bytes_per_second();
      can += slot.best.bytes_per_second();
      needed = std::max(needed, slot.needed);  // each link shows the same ports
      links.push_back(to_string(slot.link));
      best_links.push_back(to_string(slot.best));
    }
    const bool is_below_card = has < can;
    if (has >= needed && !is_below_card) return std::nullopt;
    // Dual-port cards are sold with less than both ports need.
    const bool is_fault = has < fastest_port_ || (has < needed && is_below_card);
    const std::string ports = needed > fastest_port_ && has >= fastest_port_ ? "its ports together" : "its port";
    const std::string what = has < needed ? "too slow for " + ports : "slower than the card can do";
    names.reserve(functions_.size());
    for (const host::AdapterFacts* function : functions_) names.push_back(function->name);
    return Fault{.severity = is_fault ? Severity::warning : Severity::note,
                 .summary = fmt::format("the PCIe link of {} is {}: {}", list_names(names), what, join(links, " and ")),
                 .evidence = fmt::format("it carries {:.1f} GB/s, and the {} {:.1f} GB/s{}", has / 1e9,
                                         needed > fastest_port_ ? "ports" : "port", needed / 1e9,
                                         is_below_card ? "; the card can do " + join(best_links, " and ") : ""),
                 .remedy = is_below_card ? "reseat the card, or move it to a slot that is as wide and fast as it is"
                                         : "expect no more than PCIe carries",
                 .kind = {"cards have a PCIe link " + what},
                 .place = local_place(*functions_.front())};
  }

 private:
  struct Slot {
    host::PcieLink link, best;
    double needed = 0;
  };

  std::vector<const host::AdapterFacts*> functions_;
  std::map<std::string, Slot> slots_;
  double fastest_port_ = 0;
};

Fault without_any_device(const host::HostFacts& facts) {
  const bool lacks_driver = facts.pci && !facts.pci->controllers.empty();
  return {.severity = Severity::error,
          .summary = lacks_driver ? "the host's InfiniBand adapter has no driver" : "the host has no RDMA device",
          .evidence = "class/infiniband in sysfs is empty" +
                      (lacks_driver ? ", though PCI has " + list_names(facts.pci->controllers) : ""),
          .remedy = lacks_driver ? "load it (modprobe mlx5_ib), and look in dmesg"
                                 : "see whether lspci shows the adapter, and load its driver"};
}

}  // namespace

Faults check_host_adapter(const HostContext& context) {
  const host::HostFacts& facts = context.facts;
  if (facts.adapters.empty()) return {without_any_device(facts)};
  Faults faults;
  for (const host::AdapterFacts& adapter : facts.adapters) {
    if (!adapter.ports.empty()) continue;
    faults.push_back(
        {.severity = Severity::error,
         .summary = adapter.name + " is listed, but none of its ports can be read",
         .evidence = "cannot read " + printable(adapter.path) + "/ports",
         .remedy = "look in dmesg: it may have dropped off the PCI bus, which takes a reboot",
         .kind = {.many = "adapters are listed, but none of their ports can be read", .has_one_cause = true},
         .place = local_place(adapter)});
  }
  if (facts.pci && !facts.pci->without_device.empty()) {
    const std::vector<std::string>& addresses = facts.pci->without_device;
    faults.push_back(
        {.summary = fmt::format("{} no RDMA device: {}",
                                counted(addresses.size(), "InfiniBand controller has", "InfiniBand controllers have"),
                                join(addresses)),
         .evidence = fmt::format("PCI has {}", counted(facts.pci->controllers.size(), "such controller")),
         .remedy = "look in dmesg for why the driver gave them up; in a container, they may only not be passed in"});
  }
  return faults;
}

Faults check_pcie_link(const HostContext& context) {
  std::map<std::string, Card> cards;
  Faults faults;
  for (const host::AdapterFacts& adapter : context.facts.adapters) {
    if (!adapter.pcie && is_in_use(adapter) && adapter.has_port(host::PortRole::fabric)) {
      faults.push_back({.severity = Severity::note,
                        .summary = "the PCIe link of " + adapter.name + " was not judged",
                        .evidence = "sysfs does not tell its speed and width",
                        .remedy = "look at it with lspci -vv",
                        .kind = {"adapters have a PCIe link that was not judged"},
                        .place = local_place(adapter)});
    }
    if (!adapter.pcie || !is_in_use(adapter)) continue;
    cards[adapter.system_guid ? to_string(*adapter.system_guid) : adapter.pci_slot().value_or(adapter.name)].add(
        adapter);
  }
  for (const auto& [key, card] : cards) {
    if (auto fault = card.judge()) faults.push_back(std::move(*fault));
  }
  return faults;
}

Faults check_pcie_acs(const HostContext& context) {
  std::vector<std::string> redirecting;
  for (const host::PeerBridge& bridge : context.facts.pci->peer_bridges) {
    if (bridge.redirects == true) redirecting.push_back(bridge.address);
  }
  if (redirecting.empty()) return {};
  return {{.summary = "ACS sends the traffic between GPUs and adapters through the processor",
           .evidence = "redirection is on at " + list_names(redirecting) + ", so GPUDirect RDMA is slow, or hangs",
           .remedy = "turn ACS off in the BIOS, or with setpci; only a host of virtual machines needs it"}};
}

}  // namespace fabric_inspect::checks
