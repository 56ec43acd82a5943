#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "checks/fabric/routing/routing_checks.hpp"
#include "model/naming.hpp"
#include "routing/credit_loops.hpp"

namespace fabric_inspect::checks {

namespace {

using routing::CreditLoop;
using routing::Traffic;

std::string describe_step(const Fabric& fabric, const CreditLoop::Step& step) {
  const auto name = [&](PortRef end) { return distinct_label(fabric.node(end)); };
  const routing::Flow& flow = step.flow;
  return fmt::format("{} port {}{} ({})", name(step.exit), step.exit.port,
                     step.lane ? fmt::format(" VL {}", *step.lane) : "",
                     flow.traffic == Traffic::multicast ? fmt::format("multicast group {:#x}", raw(flow.lid))
                                                        : fmt::format("{} to {}", name(flow.from), name(flow.to)));
}

std::string describe_cycle(const Fabric& fabric, const CreditLoop& loop) {
  std::vector<std::string> steps;
  steps.reserve(loop.steps.size());
  for (const CreditLoop::Step& step : loop.steps) steps.push_back(describe_step(fabric, step));
  return fmt::format("{} -> back to the first; the route in brackets goes on from each port to the next",
                     join(steps, " -> "));
}

/// The switches at which the cycle goes up after going down, which no engine for trees does.
std::vector<std::string> upward_turns(const CheckContext& context, const CreditLoop& loop) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < loop.steps.size(); ++i) {
    const PortRef next = loop.steps[(i + 1) % loop.steps.size()].exit;
    if (context.role(loop.steps[i].exit) == LinkRole::down && context.role(next) == LinkRole::up)
      names.push_back(short_label(context.fabric.node(next)));
  }
  return names;
}

struct Explanation {
  std::string cause;
  std::string remedy;
};

Explanation explain_loop(const CheckContext& context, const CreditLoop& loop) {
  const std::string engine = "see in the subnet manager's log which engine is in use ('tables configured'), ";
  if (loop.traffic == Traffic::switches) {
    return {"most engines make no promise for routes to and from switches",
            "nothing, unless switches send or take much data, as gateways do"};
  }
  if (loop.traffic == Traffic::multicast) {
    return {"a multicast tree takes turns that the unicast engine avoids",
            "give multicast an SL with a lane of its own, or use an engine that also builds the trees, such as nue"};
  }
  std::set<ServiceLevel> levels;
  for (const CreditLoop::Step& step : loop.steps) {
    if (step.level) levels.insert(*step.level);
  }
  if (levels.size() > 1) {
    return {"the engine keeps these routes apart by SL, but the SL-to-VL tables put those SLs on one lane",
            "run OpenSM with -Q, and check qos_sl2vl and max_op_vls"};
  }
  if (const std::vector<std::string> turns = upward_turns(context, loop); !turns.empty()) {
    return {fmt::format("routes go down and then up again at {}, as when cables are missing and the engine is minhop "
                        "or has fallen back to it",
                        list_names(turns)),
            engine + "then restore the missing cables, or use updn with a root file, or nue"};
  }
  return {
      "the cabling has a ring, and the engine is minhop or has fallen back to it, or relies on lanes that are not set "
      "up",
      engine + "and use one for this cabling: nue, updn with a root, or with -Q lash, dfsssp or torus-2QoS"};
}

std::string_view describe_doubt(const CreditLoop& loop) {
  if (loop.proof == CreditLoop::Proof::certain) return "";
  if (loop.traffic == Traffic::switches) return "; lanes were not examined";
  return loop.proof == CreditLoop::Proof::sample_is_free
             ? "; lanes break every cycle in a sample of the paths, but there are too many to ask about all, so it "
               "cannot be settled"
             : "; lanes may break it, which cannot be settled without the SL-to-VL tables and the SLs of these paths";
}

}  // namespace

Faults check_credit_loop(const CheckContext& context) {
  std::optional<CreditLoop> loop = routing::LoopSearch(context.fabric).verdict().loop;
  if (!loop) return {};
  const bool is_certain = loop->proof == CreditLoop::Proof::certain;
  const bool is_unlikely = loop->traffic == Traffic::switches || loop->proof == CreditLoop::Proof::sample_is_free;
  std::vector<std::string> switches;
  for (const CreditLoop::Step& step : loop->steps) switches.push_back(short_label(context.fabric.node(step.exit)));
  auto [cause, remedy] = explain_loop(context, *loop);
  if (loop->proof == CreditLoop::Proof::sample_is_free) {
    cause = "the engine relies on lanes";
    remedy = "nothing, if applications take their SL from the subnet administrator";
  }
  return {{.severity = is_certain    ? Severity::error
                       : is_unlikely ? Severity::note
                                     : Severity::warning,
           .at = loop->steps.front().exit,
           .summary = fmt::format("{} credit loop of {} through {} {}", is_certain ? "a" : "a possible",
                                  counted(loop->steps.size(), "link"), list_names(switches),
                                  loop->traffic == Traffic::switches ? "needs routes to or from switches"
                                                                     : "can freeze the fabric under load"),
           .evidence = fmt::format("{}{}; likely cause: {}", describe_cycle(context.fabric, *loop),
                                   describe_doubt(*loop), cause),
           .remedy = std::move(remedy),
           .concerns = std::move(loop->ports)}};
}

}  // namespace fabric_inspect::checks
