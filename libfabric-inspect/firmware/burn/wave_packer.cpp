#include "firmware/burn/wave_packer.hpp"

#include <algorithm>

namespace fabric_inspect::firmware {
namespace {

bool is_within_percent(std::size_t part, std::size_t whole, double percent) {
  // The margin keeps a share that is exactly at the limit, such as 7 of 1,000 at 0.7%, from rounding over it.
  return 100.0 * static_cast<double>(part) <= percent * static_cast<double>(whole) + 1e-6;
}

std::vector<Reboots> reboots_in(const std::vector<Outage>& waves) {
  std::vector<Reboots> reboots;
  for (const Outage& wave : waves) {
    if (!wave.removals().empty()) reboots.push_back(wave.removals());
  }
  return reboots;
}

}  // namespace

WavePacker::WavePacker(const OutageGraph& graph, WaveLimits limits)
    : graph_(graph), limits_(std::move(limits)), reachability_(graph), quiet_(graph) {}

Reboot WavePacker::reboot_of(SwitchNumber number) {
  Reboot reboot{.switches = {number}, .hosts = graph_.switches[number].hosts};
  quiet_.push(reboot);
  const std::vector<HostNumber> stranded = reachability_.stranded_by(quiet_);
  quiet_.pop();
  reboot.hosts.insert(reboot.hosts.end(), stranded.begin(), stranded.end());
  reboot.most_for_one_switch = reboot.hosts.size();
  return reboot;
}

bool WavePacker::drains_few_enough(const Outage& outage) const {
  return is_within_percent(outage.drained(), graph_.hosts.size(), limits_.max_drain_percent) ||
         std::ranges::any_of(outage.removals(),
                             [&](const Reboot* reboot) { return outage.drained() <= reboot->most_for_one_switch; });
}

std::vector<std::string> WavePacker::drained_together(const Outage& outage) {
  const auto is_drained = [&](const KeptHost& host) {
    return std::ranges::any_of(host.adapters, [&](NodeIndex node) { return outage.is_drained(*graph_.host_of[node]); });
  };
  for (const KeepUpGroup& group : limits_.keep_up) {
    steps_ += group.size();
    if (std::ranges::count_if(group, is_drained) < 2) continue;
    std::vector<std::string> names;
    for (const KeptHost& host : group) {
      if (is_drained(host)) names.push_back(host.name);
    }
    return names;
  }
  return {};
}

std::vector<std::string> WavePacker::drained_together_by(const Reboot& reboot) {
  quiet_.push(reboot);
  std::vector<std::string> names = drained_together(quiet_);
  quiet_.pop();
  return names;
}

bool WavePacker::keeps_enough_uplinks(const Outage& outage, SwitchNumber survivor) {
  const Outage::UplinkLoss loss = outage.uplink_loss(survivor);
  steps_ += loss.neighbours;
  return loss.neighbours_lost <= 1 || is_within_percent(loss.cables_lost, loss.cables, limits_.max_loss_percent);
}

bool WavePacker::is_allowed(const Outage& outage, const Reboot& newest) {
  if (!drains_few_enough(outage) || !drained_together(outage).empty()) return false;
  for (const SwitchNumber number : newest.switches) {
    for (const SwitchNumber lower : graph_.switches[number].below) {
      if (!outage.is_down(lower) && !keeps_enough_uplinks(outage, lower)) return false;
    }
    for (const OutageGraph::Uplink link : graph_.switches[number].beside) {
      if (!outage.is_down(link.to) && !keeps_enough_uplinks(outage, link.to)) return false;
    }
  }
  return reachability_.holds(outage) && reachability_.keeps_managers(outage);
}

bool WavePacker::try_push(Outage& outage, const Reboot& reboot) {
  steps_ += 1 + reboot.hosts.size();
  outage.push(reboot);
  if (outage.removals().size() == 1 || is_allowed(outage, reboot)) return true;
  outage.pop();
  return false;
}

std::vector<Reboots> WavePacker::first_fit(const Reboots& reboots) {
  std::vector<Outage> waves;
  for (const Reboot* reboot : reboots) {
    const auto takes_it = [&](Outage& wave) { return try_push(wave, *reboot); };
    if (std::ranges::none_of(waves, takes_it)) waves.emplace_back(graph_).push(*reboot);
  }
  return reboots_in(waves);
}

std::optional<std::vector<Reboots>> WavePacker::search(const Reboots& reboots, std::size_t most,
                                                       std::size_t last_step) {
  std::vector<Outage> waves(most, quiet_);
  std::vector<std::size_t> chosen;  // the wave of each reboot that has one so far
  for (std::size_t wave = 0; chosen.size() < reboots.size();) {
    if (steps() > last_step) return std::nullopt;
    // Empty waves are all alike, so only the first is worth a try.
    const bool has_choice = wave < most && (wave == 0 || !waves[wave - 1].removals().empty());
    if (!has_choice) {
      if (chosen.empty()) return std::nullopt;
      waves[chosen.back()].pop();
      wave = chosen.back() + 1;
      chosen.pop_back();
    } else if (try_push(waves[wave], *reboots[chosen.size()])) {
      chosen.push_back(wave);
      wave = 0;
    } else {
      ++wave;
    }
  }
  return reboots_in(waves);
}

}  // namespace fabric_inspect::firmware
