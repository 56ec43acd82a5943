#include "firmware/burn/keep_up.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "topology/addresses.hpp"

namespace fabric_inspect::firmware {

KeepUpGroup find_keep_up_group(const Fabric& fabric, const std::vector<std::string>& hosts) {
  const std::vector<std::string> names = topology::name_hosts(fabric, hosts);
  const jobs::HostIndex by_name(names);
  const auto by_address = topology::adapters_by_address(fabric, names);
  KeepUpGroup group(names.size());
  std::vector<bool> is_found(names.size());
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.kind != NodeKind::adapter || node.is_inside_a_switch()) continue;
    std::vector<std::size_t> places = node.host() ? by_name.find(*node.host()) : std::vector<std::size_t>{};
    for (auto [each, end] = by_address.equal_range(index); each != end; ++each) places.push_back(each->second);
    if (places.empty()) continue;
    for (const std::size_t place : places) is_found[place] = true;
    // A host that is spelt in two ways counts once.
    KeptHost& host = group[std::ranges::min(places)];
    host.name = node.host() && jobs::is_plain_host_name(*node.host()) ? std::string(*node.host()) : to_string(node.id);
    host.adapters.push_back(index);
  }

  std::vector<std::string> missing;
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (!is_found[place]) missing.push_back(names[place]);
  }
  const auto brief = [](const std::vector<std::string>& list) {
    return std::string(fit_width(printable(jobs::compress_host_list(list)), 400));
  };
  if (!missing.empty()) {
    throw InputError("--keep-up names hosts that are not on the fabric: " + brief(missing),
                     "correct the names, or bring them up before their partners are drained");
  }
  std::erase_if(group, [](const KeptHost& host) { return host.adapters.empty(); });
  if (group.size() < 2) {
    throw InputError("--keep-up needs at least two hosts, and " + brief(hosts) + " is one",
                     "name together those that stand in for one another, as in store[01-02]");
  }
  return group;
}

}  // namespace fabric_inspect::firmware
