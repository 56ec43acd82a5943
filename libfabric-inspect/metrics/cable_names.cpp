#include <algorithm>
#include <map>

#include "metrics/families.hpp"
#include "model/naming.hpp"
#include "model/panel.hpp"

namespace fabric_inspect::metrics {

namespace {

/// Gives both ends of a cable the same labels.
class CableNames {
 public:
  /// `far` is empty for a down port whose peer is unknown.
  void add(const Fabric& fabric, PortRef near, std::optional<PortRef> far) {
    const auto rank = [&](PortRef end) { return std::pair(!fabric.node(end).is_switch(), fabric.key(end)); };
    if (far && rank(*far) < rank(near)) std::swap(near, *far);
    Labels labels("from_name", distinct_label(fabric.node(near)));
    labels.add("from_port", std::to_string(near.port)).add("from_label", panel_label(fabric.node(near), near.port));
    labels.add("to_name", far ? distinct_label(fabric.node(*far)) : "")
        .add("to_port", far ? std::to_string(far->port) : "")
        .add("to_label", far ? panel_label(fabric.node(*far), far->port) : "");
    for (const PortRef end : {near, far.value_or(near)}) ends_.try_emplace({port_guid(fabric, end), end.port}, labels);
  }

  void write(Exposition& out) const {
    out.gauge("infiniband_port_cable_info", "Both ends of the port's cable, in the same order at either end.");
    for (const auto& [end, labels] : ends_)
      out.flag(Labels("guid", to_string(end.first)).add("port", std::to_string(end.second)).add(labels));
  }

 private:
  std::map<std::pair<Guid, PortNumber>, Labels> ends_;
};

}  // namespace

void write_cable_names(Exposition& out, const monitor::Sweep& sweep, const checks::Diagnosis& diagnosis,
                       const topology::LastPeers& last_peers, topology::Shard shard) {
  const monitor::Topology& topology = *sweep.topology;
  const Fabric& fabric = topology.fabric;
  const ServedFaults served(shard, fabric, last_peers);
  CableNames names;
  for (monitor::Slot slot = 0; slot < topology.size(); ++slot) {
    const auto has_counted = [&](Counter counter) {
      return sweep.samples[slot].values[counter] > 0U && is_error(counter);
    };
    if (topology.port(slot).peer && std::ranges::any_of(kCounters, has_counted) &&
        shard.has_port(fabric, topology.ports[slot]))
      names.add(fabric, topology.ports[slot], topology.port(slot).peer);
  }
  for (const Link link : last_peers.lost().links()) {
    if (shard.has_port(last_peers.lost(), link.a)) names.add(last_peers.lost(), link.a, link.b);
  }
  for (const checks::Finding& finding : diagnosis.findings) {
    for (const checks::Fault& fault : finding.faults) {
      const auto port_of = [&](const checks::Place& place) {
        return place.node && place.port ? fabric.find_port({*place.node, *place.port}) : std::nullopt;
      };
      const std::optional<PortRef> near =
          fault.severity == checks::Severity::note ? std::nullopt : port_of(fault.place);
      if (near && served.has_place(finding.check, fault.at, fault.peer))
        names.add(fabric, *near, fault.peer ? port_of(*fault.peer) : std::nullopt);
    }
  }
  names.write(out);
}

}  // namespace fabric_inspect::metrics
