// Many links are slow by design: older storage, split cables. A fault is a link that differs from comparable links.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/planes.hpp"

namespace fabric_inspect::checks {
namespace {

struct RateCounts {
  std::map<LinkRate, std::size_t> counts;
  std::size_t total = 0;

  void add(LinkRate rate) {
    ++counts[rate];
    ++total;
  }
  /// The most common rate, and of equals the fastest.
  LinkRate usual() const {
    return std::ranges::max_element(
               counts, {}, [](const auto& each) { return std::pair(each.second, data_bytes_per_second(each.first)); })
        ->first;
  }
  LinkRate fastest() const {
    return std::ranges::max_element(counts, {}, [](const auto& each) { return data_bytes_per_second(each.first); })
        ->first;
  }
};

/// How a link's rate stands among comparable links.
struct Standing {
  std::optional<LinkRate> below;  // the rate that they have, where it is slower
  std::string_view compared_with;
  bool is_in_group = false;  // enough of them share its rate for that to be the design
};

class ComparableLinks {
 public:
  /// Only the standing of the `suspects` can be asked for.
  ComparableLinks(const CheckContext& context, std::span<const Link> suspects) : context_(context) {
    std::vector<bool> has_suspect(context.fabric.nodes.size());
    for (const Link cable : suspects) has_suspect[cable.a.node] = has_suspect[cable.b.node] = true;
    const bool has_host =
        std::ranges::any_of(suspects, [&](Link cable) { return context.role(cable.a) == LinkRole::host; });
    for (const Link cable : context.cables) {
      const auto rate = context.fabric.rate(cable.a);
      if (!rate) continue;
      const bool to_host = context.role(cable.a) == LinkRole::host;
      everywhere_[to_host].add(*rate);
      if (to_host && has_host) family_[family(cable)].add(*rate);
      if (!to_host && has_suspect[cable.b.node]) neighbours_[neighbourhood(cable.b)].add(*rate);
      if (!has_suspect[cable.a.node]) continue;
      neighbours_[neighbourhood(cable.a)].add(*rate);
      (to_host ? family_here_[{cable.a.node, family(cable)}] : parallel_[{cable.a.node, cable.b.node}]).add(*rate);
    }
  }

  Standing standing(Link cable, LinkRate rate) const {
    Standing standing =
        context_.role(cable.a) == LinkRole::host ? among_hosts(cable, rate) : among_switches(cable, rate);
    if (is_half_of_split_cable(cable, rate)) standing = {.is_in_group = true};
    // No cable is made for one lane, and before XDR no port is split so far.
    if (rate.width != Width::x1) return standing;
    const LinkRate usual = usual_in_fabric(cable);
    if (!standing.below && rate.speed < Speed::xdr && usual.width != Width::x1) return {usual, "most links"};
    standing.is_in_group = false;
    return standing;
  }

  LinkRate usual_in_fabric(Link cable) const { return everywhere_[context_.role(cable.a) == LinkRole::host].usual(); }

 private:
  using Model = std::optional<std::uint16_t>;
  using Family = std::tuple<Model, Model, std::string>;  // of the adapter and of its switch; the host's name
  using Neighbourhood = std::tuple<NodeIndex, LinkRole, Model>;

  Family family(Link cable) const {
    const Node& adapter = context_.fabric.node(cable.b);
    return {adapter.device_id, context_.fabric.node(cable.a).device_id, name_family(adapter.host().value_or(""))};
  }
  Neighbourhood neighbourhood(PortRef end) const {
    return {end.node, context_.role(end), context_.fabric.node(*context_.fabric.port(end).peer).device_id};
  }

  static Standing among(const RateCounts& comparable, LinkRate rate, std::string_view compared_with) {
    constexpr std::size_t kSmallestMinority = 4;
    const std::size_t same = comparable.counts.at(rate);
    if (!is_slower(rate, comparable.usual())) return {.is_in_group = same > 1};
    const bool is_sizeable = same >= kSmallestMinority && same * 4 >= comparable.total && rate.width != Width::x1;
    return is_sizeable ? Standing{.is_in_group = true} : Standing{comparable.usual(), compared_with};
  }

  Standing among_hosts(Link cable, LinkRate rate) const {
    const RateCounts& here = family_here_.at({cable.a.node, family(cable)});
    const RateCounts& anywhere = family_.at(family(cable));
    // A whole leaf may be one generation behind by design, but not at a speed that links fall back to.
    if (here.total > 1 && here.counts.size() == 1 && is_far_below(rate.speed, anywhere.usual().speed))
      return {anywhere.usual(), "comparable hosts"};
    if (here.total > 1) return among(here, rate, "comparable hosts on the switch");
    if (anywhere.total > 1) return among(anywhere, rate, "comparable hosts");
    if (has_family_at(cable.a.node, rate)) return {.is_in_group = true};
    const Standing standing = among(neighbours_.at(neighbourhood(cable.a)), rate, "the other hosts on the switch");
    // A host that is one of its kind, and whose adapter is of no known model, may just have an older one.
    const bool may_be_older =
        standing.below && standing.below->width == rate.width && !context_.fabric.node(cable.b).device_id;
    return may_be_older ? Standing{} : standing;
  }

  /// Whether several comparable hosts on a switch all have this rate, as file servers beside their metadata server.
  bool has_family_at(NodeIndex leaf, LinkRate rate) const {
    return std::any_of(family_here_.lower_bound({leaf, {}}), family_here_.lower_bound({leaf + 1, {}}),
                       [&](const auto& each) {
                         return each.second.total > 1 && each.second.counts.size() == 1 && each.second.usual() == rate;
                       });
  }

  /// An old switch among new ones is slow on all its links, so both ends must find the link odd.
  Standing among_switches(Link cable, LinkRate rate) const {
    const RateCounts& parallel = parallel_.at({cable.a.node, cable.b.node});
    if (is_slower(rate, parallel.fastest())) return {parallel.fastest(), "its parallel links"};
    Standing standing;
    for (const PortRef end : {cable.a, cable.b}) {
      const RateCounts& comparable = neighbours_.at(neighbourhood(end));
      if (comparable.total == 1) continue;
      standing = among(comparable, rate, "the neighbouring links");
      if (!standing.below) break;
    }
    return standing;
  }

  bool is_half_of_split_cable(Link cable, LinkRate rate) const {
    const auto has_twin = [&](PortRef end) {
      const auto twin = static_cast<PortNumber>(end.port % 2 == 1 ? end.port + 1 : end.port - 1);
      const Port* port = context_.fabric.node(end).find_port(twin);
      return context_.fabric.node(end).is_switch() && port != nullptr && port->link->rate() == rate;
    };
    return rate.width == Width::x2 && (has_twin(cable.a) || has_twin(cable.b));
  }

  const CheckContext& context_;
  std::array<RateCounts, 2> everywhere_;  // links of switches, and of hosts
  std::map<Neighbourhood, RateCounts> neighbours_;
  std::map<std::pair<NodeIndex, NodeIndex>, RateCounts> parallel_;
  std::map<std::pair<NodeIndex, Family>, RateCounts> family_here_;
  std::map<Family, RateCounts> family_;
};

Fault slow_link(const CheckContext& context, Link cable, LinkRate rate, LinkRate due, Severity severity,
                std::string evidence) {
  return {.severity = severity,
          .at = cable.a,
          .summary = fmt::format("{} runs at {}, not {}", context.ends(cable.a), to_string(rate), to_string(due)),
          .evidence = std::move(evidence),
          .remedy = rate.width < due.width
                        ? "lanes have failed: reseat, clean or replace the cable"
                        : fmt::format("reseat the cable, and see that it is made for {}", word(due.speed)),
          .kind = {fmt::format("links run at {}, not {}", to_string(rate), to_string(due))}};
}

/// A port's planes count together.
std::optional<Fault> judge_against(const CheckContext& context, Link cable, LinkRate rate, const PlanarPort* port,
                                   LinkRate due, std::string evidence) {
  const unsigned planes = port != nullptr ? port->planes : 1;
  if (planes * data_bytes_per_second(rate) >= data_bytes_per_second(due)) return std::nullopt;
  if (port != nullptr && port->slowest != cable) return std::nullopt;
  Fault fault = slow_link(context, cable, rate, due, Severity::error, std::move(evidence));
  if (planes == 1) return fault;
  const std::string what = fmt::format("{} planes of {}, not {}", planes, to_string(rate), to_string(due));
  fault.summary = fmt::format("{} has {}", context.ends(cable.a), what);
  fault.kind.many = "ports have " + what;
  if (port->lacks_chip) fault.remedy = "a chip of the switch is missing: read the switch's own log";
  return fault;
}

/// What the same cable ran at in the first of the earlier readings.
std::optional<LinkRate> earlier_rate(const CheckContext& context, Link cable) {
  if (context.earlier.empty()) return std::nullopt;
  const Fabric& before = context.earlier.front()->fabric;
  const std::optional<PortRef> end =
      &before == &context.fabric ? std::nullopt : before.find_port(context.fabric.key(cable.a), cable.a.node);
  const std::optional<PortRef> peer = end ? before.port(*end).peer : std::nullopt;
  return peer && before.key(*peer) == context.fabric.key(cable.b) ? before.rate(*end) : std::nullopt;
}

std::optional<LinkRate> expected_rate(const CheckContext& context, Link cable) {
  return context.question.expected_rate_of(
      context.question.host_rates.groups().empty() ? std::nullopt : context.fabric.node(cable.b).host());
}

/// Rates that need no comparison with other links.
std::optional<Fault> judge_against_known_rates(const CheckContext& context, Link cable, LinkRate rate,
                                               const PlanarPort* planar) {
  std::optional<Fault> fault;
  if (const auto due = expected_rate(context, cable))
    fault = judge_against(context, cable, rate, planar, *due, "--expect makes that rate binding");
  if (!fault && planar != nullptr && planar->planes == 3)
    fault = judge_against(context, cable, rate, planar, {Width::x4, rate.speed}, "no port is made of three");
  if (const auto due = fault ? std::nullopt : earlier_rate(context, cable))
    fault = judge_against(context, cable, rate, nullptr, *due, "it had that rate in the earlier reading");
  return fault;
}

std::optional<Fault> judge_rate(const CheckContext& context, const ComparableLinks& comparable, Link cable,
                                LinkRate rate, const PlanarPort* planar) {
  if (auto fault = judge_against_known_rates(context, cable, rate, planar)) return fault;
  const LinkEnd& a = context.fabric.port(cable.a).link;
  const LinkEnd& b = context.fabric.port(cable.b).link;
  auto enabled = best_enabled(a, b);
  auto supported = best_of(a.widths_supported & b.widths_supported, a.speeds_supported & b.speeds_supported);
  // A plane has one lane, whatever widths its port could have as a whole.
  for (std::optional<LinkRate>* best : {&enabled, &supported}) {
    if (*best && planar != nullptr && planar->planes > 1) (*best)->width = Width::x1;
  }
  const bool is_below_enabled = enabled && is_slower(rate, *enabled);
  const Standing standing = comparable.standing(cable, rate);
  if (is_below_enabled && (!standing.is_in_group || is_far_below(rate.speed, enabled->speed))) {
    return slow_link(context, cable, rate, *enabled, Severity::error,
                     "both ends have " + to_string(*enabled) + " enabled");
  }
  if (standing.below && (!supported || is_slower(rate, *supported))) {
    Fault fault = slow_link(context, cable, rate, *standing.below, Severity::warning,
                            fmt::format("{} run at {}", standing.compared_with, to_string(*standing.below)));
    if (enabled) fault.remedy = "one end has nothing faster enabled: correct that, unless it is meant";
    return fault;
  }
  const LinkRate usual = is_below_enabled ? *enabled : comparable.usual_in_fabric(cable);
  if (!is_slower(rate, usual)) return std::nullopt;
  return Fault{.severity = Severity::note,
               .at = cable.a,
               .summary = fmt::format("{} runs at {}, seemingly by design", context.ends(cable.a), to_string(rate)),
               .evidence = fmt::format("{} {}", is_below_enabled ? "both ends have enabled" : "most links run at",
                                       to_string(usual)),
               .remedy = "nothing, if they were built so; --expect makes a rate binding",
               .kind = {"links are slower than the rest, seemingly by design"}};
}

/// The links that another outdoes, or that could or should have a better rate. Finding comparable links is costly.
std::vector<Link> suspect_links(const CheckContext& context) {
  std::vector<std::optional<LinkRate>> rates(context.cables.size());
  std::set<LinkRate> all;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    rates[i] = context.fabric.rate(context.cables[i].a);
    if (rates[i] && (i == 0 || rates[i] != rates[i - 1])) all.insert(*rates[i]);
  }
  std::vector<Link> suspects;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (!rates[i]) continue;
    const Link cable = context.cables[i];
    const LinkRate rate = *rates[i];
    const auto is_better = [&](std::optional<LinkRate> other) {
      return other && other != rate && is_slower(rate, *other);
    };
    if (rate.width == Width::x1 ||
        std::ranges::any_of(all, [&](LinkRate other) { return is_better(other) || other.speed > rate.speed; }) ||
        is_better(best_enabled(context.fabric.port(cable.a).link, context.fabric.port(cable.b).link)) ||
        is_better(expected_rate(context, cable)) || is_better(earlier_rate(context, cable)))
      suspects.push_back(cable);
  }
  return suspects;
}

}  // namespace

std::optional<Skipped> unless_rates_are_known(const CheckContext& context) {
  const auto has_rate = [&](Link cable) { return context.fabric.rate(cable.a).has_value(); };
  if (context.cables.empty() || std::ranges::any_of(context.cables, has_rate)) return std::nullopt;
  return Skipped{SkipCause::not_read, "no link has a width and a speed that this version knows"};
}

Faults check_link_degraded(const CheckContext& context) {
  const std::vector<Link> suspects = suspect_links(context);
  if (suspects.empty()) return {};
  const ComparableLinks comparable(context, suspects);
  const std::map<PortRef, PlanarPort> planar_ports = find_planar_ports(context);
  Faults faults;
  for (const Link cable : suspects) {
    const auto planar = planar_ports.find(cable.a);
    const PlanarPort* port = planar == planar_ports.end() ? nullptr : &planar->second;
    if (auto fault = judge_rate(context, comparable, cable, *context.fabric.rate(cable.a), port))
      faults.push_back(std::move(*fault));
  }
  return faults;
}

}  // namespace fabric_inspect::checks
