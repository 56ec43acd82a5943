#include "firmware/burn/waves.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "firmware/burn/reboot_groups.hpp"
#include "firmware/burn/wave_packer.hpp"
#include "jobs/host_list.hpp"
#include "topology/switch_graph.hpp"

namespace fabric_inspect::firmware {
namespace {

constexpr std::size_t kMostTrials = 256;

/// Turns reboots into what an operator reads.
class WaveDescriber {
 public:
  WaveDescriber(const Fabric& fabric, const OutageGraph& graph, std::span<const KeepUpGroup> keep_up = {})
      : fabric_(fabric), graph_(graph), keep_up_(keep_up), distance_(fabric.nodes.size()) {
    if (graph.own) topology::spread_from(topology::switch_graph(fabric), {graph.switches[*graph.own].node}, distance_);
  }

  Wave describe(WaveKind kind, const Reboots& reboots) const {
    std::set<NodeIndex> down;
    std::set<HostNumber> hosts;
    for (const Reboot* reboot : reboots) {
      for (const SwitchNumber number : reboot->switches) down.insert(graph_.switches[number].node);
      hosts.insert(reboot->hosts.begin(), reboot->hosts.end());
    }
    Wave wave{.kind = kind};
    std::vector<NodeIndex> order(down.begin(), down.end());
    std::ranges::stable_sort(order, std::greater{}, [&](NodeIndex node) { return distance_[node]; });
    for (const NodeIndex node : order) wave.switches.push_back(fabric_.nodes[node].id);
    for (const HostNumber host : hosts) add_host(graph_.hosts[host], down, wave);
    std::ranges::sort(wave.hosts, natural_less);
    std::ranges::sort(wave.stranded, natural_less);
    wave.kept_up = partners_of(hosts);
    return wave;
  }

 private:
  std::vector<KeptAdapter> partners_of(const std::set<HostNumber>& drained) const {
    const auto is_drained = [&](const KeptHost& host) {
      return std::ranges::any_of(host.adapters,
                                 [&](NodeIndex node) { return drained.contains(*graph_.host_of[node]); });
    };
    std::vector<KeptAdapter> partners;
    std::set<NodeIndex> listed;
    for (const KeepUpGroup& group : keep_up_) {
      if (std::ranges::none_of(group, is_drained)) continue;
      for (const KeptHost& host : group) {
        if (is_drained(host)) continue;
        for (const NodeIndex node : host.adapters) {
          if (listed.insert(node).second) partners.push_back({fabric_.nodes[node].id, host.name});
        }
      }
    }
    return partners;
  }

  void add_host(const OutageGraph::Host& host, const std::set<NodeIndex>& down, Wave& wave) const {
    const bool is_stranded =
        std::ranges::none_of(host.switches, [&](SwitchNumber at) { return down.contains(graph_.switches[at].node); });
    if (host.name) {
      wave.hosts.push_back(*host.name);
      if (is_stranded) wave.stranded.push_back(*host.name);
      return;
    }
    std::vector<std::string> places;
    for (const Port& port : fabric_.nodes[host.adapter].ports) {
      if (port.peer) places.push_back(fabric_.label(*port.peer));
    }
    wave.unnamed.push_back({fabric_.nodes[host.adapter].id, join(places, " and "), is_stranded});
  }

  const Fabric& fabric_;
  const OutageGraph& graph_;
  std::span<const KeepUpGroup> keep_up_;
  std::vector<unsigned> distance_;
};

/// One PSID's candidates for the trial: first the mildest and the heaviest of each tier, then the others.
Reboots rank_candidates(const OutageGraph& graph, Reboots candidates) {
  std::ranges::stable_sort(candidates, {}, [](const Reboot* reboot) { return reboot->hosts.size(); });
  std::map<unsigned, std::pair<const Reboot*, const Reboot*>> extremes;
  const auto tier_of = [&](const Reboot* reboot) { return graph.switches[reboot->switches.front()].tier; };
  for (const Reboot* reboot : candidates) {
    const Reboot*& heaviest = extremes.try_emplace(tier_of(reboot), reboot, reboot).first->second.second;
    if (reboot->hosts.size() > heaviest->hosts.size()) heaviest = reboot;
  }
  std::ranges::stable_partition(candidates, [&](const Reboot* reboot) {
    const auto [mildest, heaviest] = extremes[tier_of(reboot)];
    return reboot == mildest || reboot == heaviest;
  });
  return candidates;
}

/// Choices of one reboot for each PSID, those of the best-ranked candidates first.
std::vector<Reboots> possible_trials(const Fabric& fabric, const OutageGraph& graph,
                                     const std::vector<Reboot>& reboots) {
  std::map<std::string_view, Reboots> by_psid;
  for (const Reboot& reboot : reboots) {
    const Node& node = fabric.nodes[graph.switches[reboot.switches.front()].node];
    if (reboot.switches.size() == 1) by_psid[node.firmware->psid].push_back(&reboot);
  }
  struct Trial {
    Reboots reboots;
    std::size_t ranks = 0;
  };
  std::vector<Trial> trials(1);
  for (const auto& [psid, unranked] : by_psid) {
    const Reboots candidates = rank_candidates(graph, unranked);
    std::vector<Trial> longer;
    for (const Trial& trial : trials) {
      for (std::size_t rank = 0; rank < std::min(candidates.size(), kMostTrials); ++rank) {
        longer.emplace_back(Trial{trial.reboots, trial.ranks + rank}).reboots.push_back(candidates[rank]);
      }
    }
    std::ranges::stable_sort(longer, {}, &Trial::ranks);
    longer.resize(std::min(longer.size(), kMostTrials));
    trials = std::move(longer);
  }
  std::vector<Reboots> choices;
  for (Trial& trial : trials) {
    std::ranges::sort(trial.reboots);  // as in `reboots`, which is the order for packing
    choices.push_back(std::move(trial.reboots));
  }
  return choices;
}

struct Packing {
  std::vector<Reboots> trial;  // more than one wave only where the rules keep its switches apart
  std::vector<Reboots> rest;
  auto cost() const { return std::pair(trial.size(), trial.size() + rest.size()); }
};

/// A quick packing for each trial, and then a search for a better one. Of equals, the mildest trial wins.
Packing fewest_waves(WavePacker& packer, const std::vector<Reboot>& reboots, const std::vector<Reboots>& trials,
                     std::size_t search_steps) {
  const auto all_but = [&](const Reboots& trial) {
    Reboots rest;
    for (const Reboot& reboot : reboots) {
      if (!std::ranges::binary_search(trial, &reboot)) rest.push_back(&reboot);
    }
    return rest;
  };
  std::optional<Packing> best;
  std::size_t last_step = packer.steps() + 4 * search_steps;
  for (const Reboots& trial : trials) {
    if (best && packer.steps() > last_step) break;
    Packing packing{packer.first_fit(trial), packer.first_fit(all_but(trial))};
    if (!best || packing.cost() < best->cost()) best = std::move(packing);
  }
  last_step = packer.steps() + search_steps;
  for (const Reboots& trial : trials) {
    if (packer.steps() > last_step) break;
    const std::vector<Reboots> trial_waves = packer.first_fit(trial);
    while (trial_waves.size() == best->trial.size() && best->rest.size() > 1) {
      auto fewer = packer.search(all_but(trial), best->rest.size() - 1, last_step);
      if (!fewer) break;
      best = Packing{trial_waves, std::move(*fewer)};
    }
  }
  return *best;
}

void note_unknown_origin(const OutageGraph& graph, Schedule& schedule) {
  if (graph.own) return;
  schedule.notes.emplace_back("The source does not say which switch carries this machine, so none is kept for last.");
}

}  // namespace

std::string Wave::kept_up_list() const {
  std::vector<std::string> names(kept_up.size());
  std::ranges::transform(kept_up, names.begin(), &KeptAdapter::host);
  return jobs::compress_host_list(std::move(names));
}

Schedule plan_waves(const Fabric& fabric, std::span<const NodeIndex> switches, const WaveLimits& limits) {
  if (switches.empty()) return {};
  const OutageGraph graph(fabric);
  WavePacker packer(graph, limits);
  Schedule schedule;
  std::vector<Reboot> ordinary, alone;
  for (const NodeIndex node : switches) {
    const SwitchNumber number = *graph.number_of[node];
    Reboot reboot = packer.reboot_of(number);
    if (auto hosts = packer.drained_together_by(reboot); !hosts.empty()) {
      schedule.blocked.push_back({fabric.nodes[node].id, std::move(hosts)});
      continue;
    }
    const bool goes_alone = number == graph.own || std::ranges::count(graph.managers, number) != 0;
    (goes_alone ? alone : ordinary).push_back(std::move(reboot));
  }
  const std::vector<Reboot> reboots = group_reboots(fabric, graph, packer, std::move(ordinary));
  const Packing packing = fewest_waves(packer, reboots, possible_trials(fabric, graph, reboots), limits.search_steps);

  const WaveDescriber describer(fabric, graph, limits.keep_up);
  for (const Reboots& wave : packing.trial) schedule.waves.push_back(describer.describe(WaveKind::trial, wave));
  for (const Reboots& wave : packing.rest) schedule.waves.push_back(describer.describe(WaveKind::rolling, wave));
  const auto is_own = [&](const Reboot& reboot) { return reboot.switches.front() == graph.own; };
  std::ranges::stable_sort(alone, {}, is_own);
  for (const Reboot& reboot : alone) {
    schedule.waves.push_back(describer.describe(is_own(reboot) ? WaveKind::own : WaveKind::manager, {&reboot}));
  }
  note_unknown_origin(graph, schedule);
  if (graph.managers.empty()) {
    schedule.notes.emplace_back("No master subnet manager was found, so no switch goes alone for its sake.");
  }
  return schedule;
}

Schedule plan_one_wave(const Fabric& fabric, std::span<const NodeIndex> switches) {
  if (switches.empty()) return {};
  const OutageGraph graph(fabric);
  Reboot all;
  for (const NodeIndex node : switches) {
    all.switches.push_back(*graph.number_of[node]);
    const std::vector<HostNumber>& hosts = graph.switches[all.switches.back()].hosts;
    all.hosts.insert(all.hosts.end(), hosts.begin(), hosts.end());
  }
  Outage outage(graph);
  outage.push(all);
  const Reboot stranded{.hosts = routing::Reachability(graph).stranded_by(outage)};
  Schedule schedule{.waves = {WaveDescriber(fabric, graph).describe(WaveKind::all_at_once, {&all, &stranded})}};
  note_unknown_origin(graph, schedule);
  return schedule;
}

}  // namespace fabric_inspect::firmware
