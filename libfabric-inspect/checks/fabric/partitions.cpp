// Tenants are kept apart on purpose. So in a whole fabric only a port that can talk to nobody is a fault, while the
// hosts of one job must all reach one another.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "model/partition.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::checks {
namespace {

using KeySet = std::set<PartitionKey>;

constexpr PartitionKey as_full(PartitionKey key) { return static_cast<PartitionKey>(raw(key) | 0x8000); }
constexpr PartitionKey as_limited(PartitionKey key) { return static_cast<PartitionKey>(partition_of(key)); }

bool have_common_partition(const KeySet& a, const KeySet& b) {
  return std::ranges::any_of(a, [&](PartitionKey key) {
    return b.contains(as_full(key)) || (is_full_member(key) && b.contains(as_limited(key)));
  });
}

std::string describe_keys(const auto& keys) {
  std::vector<std::string> texts;
  texts.reserve(keys.size());
  for (const PartitionKey key : keys) {
    texts.push_back(fmt::format("{:#06x} ({})", raw(key), is_full_member(key) ? "full" : "limited"));
  }
  return texts.empty() ? "no P_Key" : join(texts);
}

struct PartitionedHost {
  std::vector<PortRef> ports;
  KeySet keys;
};

std::vector<PartitionedHost> partitioned_hosts(const CheckContext& context) {
  std::vector<PortRef> ends = context.scope.ends();
  std::erase_if(ends, [&](PortRef end) {
    return !context.fabric.port(end).extras->partitions || context.fabric.port(end).link->state != PortState::active;
  });
  std::vector<PartitionedHost> hosts;
  const std::vector<std::size_t> host_of = routing::number_hosts(context.fabric, ends);
  for (std::size_t i = 0; i < ends.size(); ++i) {
    hosts.resize(std::max(hosts.size(), host_of[i] + 1));
    hosts[host_of[i]].ports.push_back(ends[i]);
    const auto& keys = *context.fabric.port(ends[i]).extras->partitions;
    hosts[host_of[i]].keys.insert(keys.begin(), keys.end());
  }
  return hosts;
}

Fault shut_out(PortRef at, Severity severity, std::string summary, std::string evidence, std::string many) {
  return {.severity = severity,
          .at = at,
          .summary = std::move(summary),
          .evidence = std::move(evidence),
          .remedy = "put them in one partition, as full members, in the subnet manager's partitions.conf",
          .kind = {.many = std::move(many), .has_one_cause = true}};
}

/// Blames the hosts whose keys do not fit those of a larger or equal group.
Faults hosts_kept_apart(const CheckContext& context, const std::vector<PartitionedHost>& hosts) {
  std::map<KeySet, std::vector<PortRef>> by_keys;
  for (const PartitionedHost& host : hosts) by_keys[host.keys].push_back(host.ports.front());
  std::vector<std::pair<KeySet, std::vector<PortRef>>> groups(by_keys.rbegin(), by_keys.rend());
  std::ranges::stable_sort(groups, std::greater{}, [](const auto& group) { return group.second.size(); });

  Faults faults;
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    const auto last = group->second.size() > 1 ? group + 1 : group;
    const auto apart = std::find_if(
        groups.begin(), last, [&](const auto& other) { return !have_common_partition(group->first, other.first); });
    if (apart == last) continue;
    std::vector<std::string> names;
    for (const PortRef port : apart->second) names.emplace_back(*context.fabric.node(port).host());
    const std::string others = apart == group ? "the other hosts" : list_names(names);
    for (const PortRef port : group->second) {
      faults.push_back(shut_out(
          port, Severity::error,
          fmt::format("{} has no partition in which it can talk to {}", *context.fabric.node(port).host(), others),
          fmt::format("it has {}, and they have {}", describe_keys(group->first), describe_keys(apart->first)),
          "hosts have no partition in which they can talk to " + (apart == group ? "each other" : others)));
    }
  }
  return faults;
}

Faults ports_left_alone(const CheckContext& context, std::vector<PartitionedHost> hosts) {
  // The subnet manager's port is a full member of the default partition even where nobody else is.
  const auto runs_manager = [&](const PartitionedHost& host) {
    return context.fabric.managers && std::ranges::any_of(*context.fabric.managers, [&](const SubnetManager& manager) {
             return std::ranges::count(host.ports, manager.at) > 0;
           });
  };
  if (!context.scope.is_job()) std::erase_if(hosts, runs_manager);
  if (hosts.size() < 2) return {};
  std::map<PartitionKey, std::size_t> holders;
  for (const PartitionedHost& host : hosts) {
    for (const PartitionKey key : host.keys) ++holders[key];
  }

  Faults faults;
  for (const PartitionedHost& host : hosts) {
    const auto others_have = [&](PartitionKey key) { return holders[key] > host.keys.count(key); };
    const auto has_partner = [&](PartitionKey key) {
      return others_have(as_full(key)) || (is_full_member(key) && others_have(as_limited(key)));
    };
    for (const PortRef port : host.ports) {
      const auto& keys = *context.fabric.port(port).extras->partitions;
      if (std::ranges::any_of(keys, has_partner)) continue;
      faults.push_back(shut_out(port, Severity::warning,
                                context.fabric.label(port) + " has no partition in which it can talk to another host",
                                "it has " + describe_keys(keys),
                                "adapter ports have no partition in which they can talk to another host"));
    }
  }
  return faults;
}

}  // namespace

Faults check_partition_mismatch(const CheckContext& context) {
  std::vector<PartitionedHost> hosts = partitioned_hosts(context);
  Faults faults = context.scope.is_job() ? hosts_kept_apart(context, hosts) : Faults{};
  return faults.empty() ? ports_left_alone(context, std::move(hosts)) : faults;
}

}  // namespace fabric_inspect::checks
