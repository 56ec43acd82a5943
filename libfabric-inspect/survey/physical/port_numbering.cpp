#include "survey/physical/port_numbering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace fabric_inspect::survey {

namespace {

bool agrees(const mad::PortOperation& given, const LinkEnd& link) {
  if (!link.state && !link.physical_state) return true;
  if (given.is_up != link.has_link()) return false;
  if (!given.is_up) return true;
  const auto is_same = [](const auto& a, const auto& b) { return !a || !b || a == b; };
  // At XDR a register tells of all the planes of a port together, and PortInfo of one.
  return given.is_infiniband && is_same(given.rate.speed, link.speed) &&
         (is_same(given.rate.width, link.width) || (link.speed == Speed::xdr && given.rate.width > link.width));
}

std::string describe_link(bool is_up, ReportedRate rate) { return is_up ? "up at " + to_string(rate) : "down"; }

}  // namespace

void PortNumbering::establish_for_switch(Links links, std::function<void()> done) {
  links_ = std::move(links);
  done_ = std::move(done);
  look_up(1);
}

void PortNumbering::look_up(std::uint16_t local_port) {
  // A chip has two or four local ports for each port. The port of an aggregation node that is off has none.
  constexpr unsigned longest_gap = 16;
  const unsigned ports = links_.empty() ? 0 : links_.back().first;
  const bool is_past_the_last = local_port > std::min<unsigned>(4 * ports, mad::kHighestLocalPort) ||
                                local_port > std::max<unsigned>(2 * ports, last_found_ + longest_gap);
  if (is_past_the_last || local_ports_.size() == links_.size()) return compare_all();
  if (local_port == mad::kAllPorts) ++local_port;

  device_.ask({{mad::Register::port_number, local_port}}, [this, local_port](const RegisterAnswers& answers) {
    const mad::RegisterBlock* block = answers.find(mad::Register::port_number);
    const unsigned port = block != nullptr ? mad::decode_port_number(*block) : 0;
    if (std::ranges::count(links_, port, &Links::value_type::first) > 0)
      local_ports_.emplace(port, last_found_ = local_port);
    device_.has_given_up(mad::Register::port_number) ? compare_all() : look_up(local_port + 1);
  });
}

void PortNumbering::compare_all() {
  std::vector<mad::RegisterQuery> queries;
  for (const auto& [port, link] : links_) {
    if (local_ports_.empty() || has_local_number(port)) queries.push_back(query(mad::Register::operation, port));
  }
  device_.ask(std::move(queries), [this](const RegisterAnswers& answers) {
    judge(answers);
    is_established_ = true;
    std::exchange(done_, {})();
  });
}

/// Where the numbers are wrong, most ports still agree by chance, so a few that do not condemn all.
void PortNumbering::judge(const RegisterAnswers& answers) {
  std::size_t disagreeing = 0;
  for (const auto& [port, link] : links_) {
    if (!local_ports_.empty() && !has_local_number(port)) continue;
    const mad::RegisterBlock* block =
        answers.find(mad::Register::operation, query(mad::Register::operation, port).index);
    if (block != nullptr) operations_[port] = {mad::decode_operation(*block), clock_.now()};
    const bool is_wrong =
        block != nullptr ? !agrees(operations_[port].first, link) : link.has_link() && !answers.lack();
    disagreeing += is_wrong ? 1 : 0;
  }
  if (operations_.empty()) {
    if (local_ports_.empty())
      failure_ = answers.lack() ? Unknown{*answers.lack()}
                                : Unknown{Cause::unsupported,
                                          "not supported: the switch does not tell which port a register is of"};
    return;
  }
  // Links also come and go between the walk and this.
  const std::size_t tolerated = local_ports_.empty() ? 1 : std::max<std::size_t>(1, links_.size() / 4);
  if (disagreeing <= tolerated) return;
  failure_ = Unknown{Cause::inconsistent,
                     fmt::format("discarded: the registers contradict PortInfo at {} of the switch's {} ports",
                                 disagreeing, links_.size())};
}

void PortNumbering::confirm(PortNumber port, const LinkEnd& link, std::function<void(const Confirmed&)> handler) {
  constexpr Duration fresh = std::chrono::minutes(1);
  const auto known = operations_.find(port);
  if (known != operations_.end() && clock_.now() - known->second.second < fresh && agrees(known->second.first, link)) {
    return handler(known->second.first);
  }
  device_.ask({query(mad::Register::operation, port)}, [=, this,
                                                        handler = std::move(handler)](const RegisterAnswers& answers) {
    const mad::RegisterBlock* block = answers.find(mad::Register::operation);
    if (block == nullptr && (answers.lack() || !has_local_number(port))) return handler(Unknown{answers.cause()});
    // A local number is what the vendor's own tools go by, so it holds without the page.
    const mad::PortOperation given =
        block != nullptr ? mad::decode_operation(*block)
                         : mad::PortOperation{.is_up = link.has_link(), .rate = {link.width, link.speed}};
    operations_[port] = {given, clock_.now()};
    if (agrees(given, link)) return handler(given);
    handler(Unknown{Cause::inconsistent,
                    fmt::format("discarded: the registers have the port {}, and PortInfo {}",
                                given.is_infiniband ? describe_link(given.is_up, given.rate) : "in another protocol",
                                describe_link(link.has_link(), {link.width, link.speed}))});
  });
}

mad::RegisterQuery PortNumbering::query(mad::Register which, PortNumber port) const {
  if (has_local_number(port)) return {which, local_ports_.at(port)};
  return {which, port, mad::RegisterQuery::Numbering::infiniband};
}

}  // namespace fabric_inspect::survey
