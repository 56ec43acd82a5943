#include "tui/model/scene.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace fabric_inspect::tui {
namespace {

JobMap map_jobs(const monitor::JobList* list, const TopologyIndex& index) {
  JobMap map{.jobs_of_host = std::vector<std::vector<std::uint32_t>>(index.hosts.size())};
  for (std::uint32_t job = 0; list != nullptr && job < list->jobs.size(); ++job) {
    JobPlaces& places = map.jobs.emplace_back(JobPlaces{.host_list = jobs::compress_host_list(list->jobs[job].hosts)});
    for (const std::string& name : list->jobs[job].hosts) {
      for (const std::size_t host : index.host_index.find(name)) {
        places.hosts.push_back(static_cast<std::uint32_t>(host));
        places.slots.insert(places.slots.end(), index.hosts[host].slots.begin(), index.hosts[host].slots.end());
        map.jobs_of_host[host].push_back(job);
      }
    }
  }
  return map;
}

void tally_errors(Scene& scene) {
  for (const Frame::Rise& rise : scene.frame.rises) {
    ErrorTally& tally = scene.new_errors[{scene.index->tracks[rise.slot], rise.counter}];
    tally = {tally.count + rise.by, scene.time()};
  }
}

void rank_corrections(Scene& scene, std::size_t track_count) {
  Corrections& corrections = scene.corrections;
  if (scene.frame.corrections.empty()) return;
  std::vector<float>& by_track = corrections.by_track.edit();
  by_track.resize(track_count, NAN);
  for (const auto& [slot, rate] : scene.frame.corrections) by_track[scene.index->tracks[slot]] = rate;

  std::array<std::vector<float>, kWords<Speed>.size()> rates;
  for (Slot slot = 0; slot < scene.topology().size(); ++slot) {
    const auto rate = corrections.of(scene.index->tracks[slot]);
    if (!rate) continue;
    if (const auto speed = scene.topology().port(slot).link->speed)
      rates[static_cast<std::size_t>(*speed)].push_back(*rate);
  }
  std::ranges::transform(rates, corrections.median_by_speed.begin(), [](std::vector<float>& peers) {
    constexpr std::size_t fewest_peers = 5;
    if (peers.size() < fewest_peers) return 0.0F;
    const auto middle = peers.begin() + std::ssize(peers) / 2;
    std::ranges::nth_element(peers, middle);
    return std::max(*middle, 1.0F);
  });
}

void extend_history(Scene& scene, std::size_t track_count) {
  auto trace = std::make_shared<Trace>(scene.time(), track_count);
  for (Slot slot = 0; slot < scene.topology().size(); ++slot) {
    const traffic::PortLoad load = scene.frame.loads[slot];
    const float capacity = scene.status[slot].capacity;
    const auto share = [&](std::optional<float> rate) {
      return rate && capacity > 0 ? std::optional(*rate / capacity) : std::nullopt;
    };
    trace->set(scene.index->tracks[slot], share(load.tx_bytes_per_second), share(load.rx_bytes_per_second),
               load.stalled_share);
  }
  for (const Frame::Rise& rise : scene.frame.rises) trace->mark_errors(scene.index->tracks[rise.slot]);
  // The largest fabrics remember less long.
  const std::size_t length = kHistoryLength / (track_count > 120'000 ? 6 : track_count > 50'000 ? 2 : 1);
  while (scene.history.size() >= length) scene.history.erase(scene.history.begin());
  scene.history.push_back(std::move(trace));
}

void note_totals(PortStatus& status, const CounterValues& values) {
  status.has_error_totals = has_errors(values);
  if (values.saturated() == 0) return;
  for (const Counter counter : kCounters) {
    const bool is_data = counter == Counter::tx_data || counter == Counter::rx_data;
    if (values.is_saturated(counter) && (is_data || is_error(counter))) status.is_saturated = true;
  }
  status.hides_stall = values.is_saturated(Counter::xmit_wait);
}

void find_unjudged_ports(Scene& scene) {
  for (PortStatus& status : scene.status) status.is_unjudged = !scene.judgement;
  if (!scene.judgement || scene.is_judged()) return;
  std::set<Track> risen;
  for (const auto& [key, tally] : scene.new_errors) {
    if (tally.last > scene.judgement->time) risen.insert(key.first);
  }
  const Topology &judged = *scene.judgement->topology, &now = scene.topology();
  const bool is_same = &judged == &now;
  const auto old_slots = is_same ? std::vector<std::optional<Slot>>{} : monitor::earlier_slots(judged, now);
  for (Slot slot = 0; slot < now.size(); ++slot) {
    const bool has_changed =
        !is_same && (!old_slots[slot] || judged.port(*old_slots[slot]).link != now.port(slot).link);
    scene.status[slot].is_unjudged = has_changed || risen.contains(scene.index->tracks[slot]);
  }
}

void apply_judgement(Scene& scene, std::shared_ptr<const Judgement> judgement) {
  scene.judgement = std::move(judgement);
  find_unjudged_ports(scene);
  scene.has_unjudged_ports = std::ranges::any_of(scene.status, [](const PortStatus& each) { return each.is_unjudged; });
  for (PortStatus& status : scene.status) status.has_faults = false;
  if (!scene.judgement) return;
  for (const auto& [place, marks] : scene.judgement->faults.places()) {
    if (const auto slot = scene.topology().find(place)) scene.status[*slot].has_faults = true;
  }
}

}  // namespace

std::optional<float> Corrections::of(Track track) const {
  if (!by_track || track >= by_track->size() || std::isnan((*by_track)[track])) return std::nullopt;
  return (*by_track)[track];
}

std::uint64_t Scene::rise(Slot slot, Counter counter) const {
  const auto rises = frame.rises_at(slot);
  const auto found = std::ranges::find(rises, counter, &Frame::Rise::counter);
  return found == rises.end() ? 0 : found->by;
}

ErrorTally Scene::tally(Slot slot, Counter counter) const {
  const auto found = new_errors.find({index->tracks[slot], counter});
  return found == new_errors.end() ? ErrorTally{} : found->second;
}

std::optional<double> Scene::corrections_beside_peers(Slot slot) const {
  const auto rate = corrections.of(index->tracks[slot]);
  const auto speed = rate ? topology().port(slot).link->speed : std::nullopt;
  const float usual = speed ? corrections.median_by_speed[static_cast<std::size_t>(*speed)] : 0;
  return usual > 0 ? std::optional(*rate / usual) : std::nullopt;
}

std::shared_ptr<const Scene> with_judgement(const Scene& scene, std::shared_ptr<const Judgement> judgement) {
  auto judged = std::make_shared<Scene>(scene);
  apply_judgement(*judged, std::move(judgement));
  return judged;
}

std::shared_ptr<const Scene> SceneBuilder::add(Frame frame, const Judging& judging) {
  auto scene = std::make_shared<Scene>(Scene{.frame = std::move(frame)});
  scene->window = history_.add(scene->frame);
  const Sweep& sweep = *scene->frame.sweep;
  scene->since = last_ ? last_->since : sweep.time;
  if (last_) {
    scene->job_map = last_->job_map;
    scene->history = last_->history;
    scene->new_errors = last_->new_errors;
    scene->corrections = last_->corrections;
    scene->journal = last_->journal;
  }
  index(sweep.topology, *scene->window.last_peers);
  scene->index = index_;
  if (!last_ || last_->index != scene->index || last_->frame.sweep->jobs != sweep.jobs) {
    scene->job_map = std::make_shared<JobMap>(map_jobs(sweep.jobs.get(), *scene->index));
  }
  tally_errors(*scene);
  find_port_statuses(*scene);
  rank_corrections(*scene, tracks_.size());
  extend_history(*scene, tracks_.size());
  scene->journal.add(scene->frame);
  scene->congestion = traffic::find_congestion(
      sweep.topology->fabric,
      [&](PortRef port) {
        const auto slot = sweep.topology->find(port);
        return slot ? scene->frame.loads[*slot] : traffic::PortLoad{};
      },
      [&](PortRef port) { return sweep.topology->find(port).has_value(); });
  apply_judgement(*scene, judging ? judging(scene->window) : nullptr);
  scene->overview = overview_of(*scene, last_ ? last_->overview.load_history : Series{});
  return last_ = std::move(scene);
}

void SceneBuilder::index(const std::shared_ptr<const Topology>& topology, const topology::LastPeers& last_peers) {
  if (index_ && index_->topology == topology) return;
  index_ =
      std::make_shared<TopologyIndex>(index_topology(topology, last_peers, tracks_.assign(*topology, index_.get())));
}

void SceneBuilder::find_port_statuses(Scene& scene) {
  const Topology& topology = scene.topology();
  fresh_at_.resize(tracks_.size(), scene.time());
  std::vector<bool> has_new_errors(tracks_.size());
  for (const auto& [key, tally] : scene.new_errors) has_new_errors[key.first] = true;
  scene.status.resize(topology.size());
  for (Slot slot = 0; slot < topology.size(); ++slot) {
    const Track track = scene.index->tracks[slot];
    const LinkEnd& link = topology.port(slot).link;
    PortStatus& status = scene.status[slot];
    status.capacity = link.rate() ? static_cast<float>(data_bytes_per_second(*link.rate())) : 0;
    status.stall = static_cast<float>(traffic::stall_rank(scene.frame.loads[slot], link));
    status.has_link = topology.has_link(slot);
    status.is_stale = status.has_link && scene.frame.sweep->is_stale(slot);
    status.has_new_errors = has_new_errors[track];
    if (!status.is_stale) fresh_at_[track] = scene.time();
    constexpr std::uint32_t longest = 0xFF'FFFF;
    const double stale_seconds = std::clamp<double>(to_seconds(scene.time() - fresh_at_[track]), 0, longest);
    status.stale_seconds = static_cast<std::uint32_t>(stale_seconds) & longest;
    note_totals(status, scene.sample(slot).values);
  }
}

}  // namespace fabric_inspect::tui
