#include "capture/tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace fabric_inspect::capture {
namespace {

constexpr auto kAttributeNames = std::to_array<std::pair<mad::Attribute, std::string_view>>({
    {mad::kSwitchInfo, "SwitchInfo"},
    {mad::kPKeyTable, "P_KeyTable"},
    {mad::kLinearForwardingTable, "LinearForwardingTable"},
    {mad::kMulticastForwardingTable, "MulticastForwardingTable"},
    {mad::kPortInfoExtended, "PortInfoExtended"},
    {mad::kPrivateTableInfo, "PrivateLFTInfo"},
    {mad::kMellanoxGeneralInfo, "GeneralInfo (SMP)"},
    {mad::kAdaptiveRoutingInfo, "ARInfo"},
    {mad::kCableInfo, "CableInfo"},
    {mad::kClassPortInfo, "ClassPortInfo"},
    {mad::kPortSamplesControl, "PortSamplesControl"},
    {mad::kPortCounters, "PortCounters"},
    {mad::kPortRcvErrorDetails, "PortRcvErrorDetails"},
    {mad::kPortCountersExtended, "PortCountersExtended"},
    {mad::kPortExtendedSpeedsCounters, "PortExtendedSpeedsCounters"},
    {mad::kGeneralInfo, "GeneralInfo"},
});

std::string_view register_name(mad::Register which) {
  using enum mad::Register;
  switch (which) {
    case port_number: return "PLIB";
    case lane_map: return "PMLP";
    case operation: return "PDDR page 0";
    case status: return "PDDR page 1";
    case status_rest: return "PDDR page 1, second block";
    case module: return "PDDR page 3 in microwatts";
    case module_in_dbm: return "PDDR page 3 in dBm";
    case link_down: return "PDDR page 6";
    case error_counts: return "PPCNT group 0x16";
    case retransmission: return "PPCNT group 0x22";
    case histogram: return "PPCNT group 0x23";
    case histogram_bins: return "PPHCR";
    case fan_speed: return "MFSM";
    case fan_limits: return "MFSL";
    case temperature: return "MTMP";
    case fans: return "MFCR";
    case fan_alarms: return "FORE";
    case supplies: return "MSPS";
    case identity: break;
  }
  return "MSGI";
}

Question question_in(const mad::Request& request) {
  const auto* query = std::get_if<mad::RegisterQuery>(&request.query);
  return {request.attribute.mgmt_class, request.attribute.id,
          query != nullptr ? std::optional(query->which) : std::nullopt};
}

bool matches(const mad::Request& request, const mad::Received& answer) {
  if (answer.size < mad::shortest_answer(request, answer.mad) || !mad::is_answer_to(request, answer.mad)) return false;
  const auto* query = std::get_if<mad::RegisterQuery>(&request.query);
  if (query == nullptr || mad::status_of(answer.mad) != 0) return true;
  mad::RegisterBlock block{};
  const std::size_t start = mad::attribute_offset(mad::Class::vendor) + mad::kRegisterOffset;
  std::copy_n(answer.mad.begin() + start, block.size(), block.begin());
  return mad::fits_query(*query, block);
}

}  // namespace

std::string name_of(const Question& question) {
  if (question.which) return std::string(register_name(*question.which));
  for (const auto& [attribute, name] : kAttributeNames) {
    if (attribute == mad::Attribute{question.mgmt_class, question.attribute}) return std::string(name);
  }
  return fmt::format("attribute {:#x} of class {:#x}", question.attribute, static_cast<unsigned>(question.mgmt_class));
}

void Tally::on_sent(const SentRequest& sent) { ++table_[question_in(sent.request)].asked; }

void Tally::on_received(const mad::Received& received, Instant at, const SentRequest* sent) {
  if (sent == nullptr || received.timed_out) return;
  const auto found = table_.find(question_in(sent->request));
  if (found == table_.end() || found->second.silent() == 0) return;  // asked before the last take()
  Outcomes& outcomes = found->second;
  outcomes.delays.push_back(at - sent->at);
  if (!matches(sent->request, received)) {
    ++outcomes.mismatched;
  } else if (const std::uint16_t status = mad::status_of(received.mad); status != 0) {
    ++outcomes.refused;
    outcomes.statuses.insert(status);
  } else {
    ++outcomes.answered;
  }
}

Tally::Table Tally::take() { return std::exchange(table_, {}); }

}  // namespace fabric_inspect::capture
