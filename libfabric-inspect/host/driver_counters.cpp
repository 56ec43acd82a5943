#include "host/driver_counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "host/sysfs.hpp"
#include "model/counters.hpp"

namespace fabric_inspect::host {

namespace {

using Harm = DriverCounter::Harm;

constexpr std::string_view kFindTheLoss =
    "look for errors and discards on the way with 'ibdoctor --hosts'; on RoCE, check PFC, ECN and the traffic class";
constexpr std::string_view kSlowReceiver = "look at the receiving program and its CPUs; the fabric is not at fault";
constexpr std::string_view kProgram = "look in the job's own output for the first error";

// clang-format off
constexpr auto kDriverCounters = std::to_array<DriverCounter>({
    {Gauge::transport_retries_exceeded, Harm::failure, "retry_exceeded_err max_retry_exceeded",
     "a connection gave up after all its retries: this is \"retry exceeded\" (status 12)", "see whether the peer's process or host died first; if not, packets are lost on the way: run 'ibdoctor --hosts' for both"},
    {Gauge::rnr_retries_exceeded, Harm::failure, "retry_rnr_exceeded_err",
     "a connection gave up because its peer never had a buffer ready: \"RNR retry exceeded\" (status 13)", kSlowReceiver},
    {Gauge::ack_timeouts, Harm::delay, "to_retransmits",
     "no acknowledgement came in time, so a packet was sent again; several in a row end in \"retry exceeded\"", kFindTheLoss},
    {Gauge::sequence_naks, Harm::delay, "rcvd_seq_err seq_err_naks_rcvd", "the peer missed a packet that this host sent", kFindTheLoss},
    {Gauge::implied_naks, Harm::delay, "", "a part of the answer to a read or an atomic was lost", kFindTheLoss},
    {Gauge::out_of_sequence, Harm::delay, "out_of_seq_request oos_drop_count", "a packet on its way here was lost or overtaken", kFindTheLoss},
    {Gauge::duplicate_requests, Harm::delay, "dup_req", "a packet came twice, so this host's acknowledgement was lost or late", kFindTheLoss},
    {Gauge::adaptive_retransmissions, Harm::delay, "", "RoCE sent a packet again before its time-out", kFindTheLoss},
    {Gauge::icrc_errors, Harm::delay, "", "a RoCE packet arrived damaged", "look at the CRC errors of the Ethernet ports on the way"},
    {Gauge::out_of_buffer, Harm::delay, "send_rnr_err", "a message arrived before the program here had posted a buffer for it", kSlowReceiver},
    {Gauge::rnr_naks, Harm::delay, "rcvd_rnr_err rnr_naks_rcvd", "the peer had no buffer ready (RNR), so a message was sent again", kSlowReceiver},
    {Gauge::remote_access_errors, Harm::failure, "", "the peer refused access to its memory: a wrong key or address, or ACS or an IOMMU in GPUDirect's way", "run 'ibdoctor host' on the peer; else it is the program's mistake"},
    {Gauge::invalid_requests, Harm::failure, "", "the peer refused a request as invalid, as when a message is longer than its buffer", kProgram},
    {Gauge::request_errors, Harm::none, "", "requests that ended in an error, which includes those flushed as a program ends", kProgram},
    {Gauge::response_errors, Harm::none, "", "receives that ended in an error, which includes those flushed as a program ends", kProgram},
    {Gauge::congestion_marks, Harm::none, "", "RoCE packets arrived with a switch's mark of congestion (ECN)", "nothing, unless jobs are slow: congestion control is at work"},
    {Gauge::congestion_notices, Harm::none, "", "this host slowed down at a peer's notice of congestion (CNP)", "nothing, unless jobs are slow: congestion control is at work"},
});
// clang-format on

}  // namespace

std::span<const DriverCounter> driver_counters() { return kDriverCounters; }

Reading<Gauges> read_driver_counters(const LocalPort& port, const Clock& clock) {
  const std::string folder = port.path + "/hw_counters";
  const std::vector<std::string> files = list_folder(folder);
  Gauges gauges;
  gauges.read_at = clock.time_of(clock.now());
  bool has_any = false;
  for (const DriverCounter& counter : kDriverCounters) {
    std::vector<std::string_view> names = split(counter.other_names);
    names.insert(names.begin(), info(counter.gauge).key);
    const auto name = std::ranges::find_first_of(names, files);
    if (name == names.end()) continue;
    const auto value = parse_number<std::uint64_t>(read_attribute(fmt::format("{}/{}", folder, *name)).value_or(""));
    if (!value || !is_count(*value)) continue;
    gauges.add(counter.gauge, static_cast<double>(*value));
    has_any = true;
  }
  return has_any ? Reading<Gauges>(std::move(gauges)) : Reading<Gauges>();
}

std::optional<std::uint64_t> rise_of(const Reading<Gauges>& before, const Reading<Gauges>& after, Gauge counter) {
  const auto from = before ? before->number(counter) : std::nullopt;
  const auto to = after ? after->number(counter) : std::nullopt;
  if (!from || !to) return std::nullopt;
  return static_cast<std::uint64_t>(*to < *from ? *to : *to - *from);
}

}  // namespace fabric_inspect::host
