#include "capture/replay_transport.hpp"

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/file.hpp"
#include "mad/smp.hpp"

namespace fabric_inspect::test {
namespace {

using capture::Packet;
using mad::get, mad::put;

constexpr mad::Field kWholeTransaction = mad::bytes_at(8, 8);

Packet decode_record(const capture::Record& bytes) {
  using namespace capture::record;
  const auto kind = get<Packet::Kind>(bytes, kKind);
  const bool is_answer = kind == Packet::Kind::answer;
  Packet packet{
      .kind = kind,
      .time =
          WallTime(std::chrono::seconds(get(bytes, kSeconds)) + std::chrono::microseconds(get(bytes, kMicroseconds))),
      .local_lid = get<Lid>(bytes, is_answer ? kDestinationLid : kSourceLid),
      .remote = {get<Lid>(bytes, is_answer ? kSourceLid : kDestinationLid), get<std::uint8_t>(bytes, kServiceLevel),
                 get<std::uint32_t>(bytes, is_answer ? kSourceQueuePair : kDestinationQueuePair)},
      .partition = get<PartitionKey>(bytes, kPartition),
      .missing_bytes = std::min<std::size_t>(get(bytes, kMissingBytes), sizeof(mad::Mad))};
  std::copy_n(bytes.begin() + kMad, packet.mad.size(), packet.mad.begin());
  return packet;
}

bool is_smp(const mad::Mad& mad) { return get<mad::Class>(mad, mad::header::kClass) == mad::Class::directed_smp; }
bool is_node_info(const mad::Mad& mad) { return is_smp(mad) && get(mad, mad::header::kAttribute) == mad::kNodeInfo.id; }

mad::Bytes exits_of(const mad::Mad& request) {
  const std::size_t hops = std::min<std::size_t>(get(request, mad::header::kHopCount), mad::DirectedRoute::kMostHops);
  return mad::Bytes(request).subspan(mad::header::kInitialPath + 1, hops);
}

mad::MutableBytes data_of(mad::Mad& smp) {
  return mad::MutableBytes(smp).subspan(mad::attribute_offset(mad::Class::directed_smp));
}

bool is_sound_answer(const std::optional<Packet>& ending) {
  return ending && ending->kind == Packet::Kind::answer && ending->missing_bytes == 0 &&
         mad::status_of(ending->mad) == 0;
}

/// Stands for NodeInfo through that port, by any route.
mad::Mad probe_beyond(Guid node, PortNumber exit) {
  mad::Mad mad = mad::encode({.attribute = mad::kNodeInfo, .modifier = exit}, 0);
  put(mad, mad::header::kKey, node);
  return mad;
}

}  // namespace

std::vector<Packet> read_capture(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw cannot_read(path, system_message(errno));
  std::string head(capture::kFileHeader.size(), '\0');
  file.read(head.data(), static_cast<std::streamsize>(head.size()));
  if (head != capture::kFileHeader)
    throw InputError(path + " is not as --capture wrote it", "unpack it, and do not save it again in Wireshark");
  std::vector<Packet> packets;
  for (capture::Record bytes; file.read(reinterpret_cast<char*>(bytes.data()), bytes.size());) {
    if (get(bytes, mad::bytes_at(8, 4)) != capture::record::kSize - capture::record::kErf)
      throw InputError(path + " is damaged at packet " + std::to_string(packets.size() + 1));
    packets.push_back(decode_record(bytes));
  }
  return packets;
}

ReplayTransport::ReplayTransport(const std::vector<Packet>& packets)
    : start_(packets.empty() ? WallTime{} : packets.front().time) {
  pair_up(packets);
  for (std::size_t i = 0; i < exchanges_.size(); ++i)
    by_bytes_[question_of(exchanges_[i].request.mad, exchanges_[i].request.remote)].exchanges.push_back(i);
  learn_links();
  // Silence may be the fault of the route, so answers come first.
  for (const bool is_answered : {true, false}) {
    for (std::size_t i = 0; i < exchanges_.size(); ++i) {
      if (is_sound_answer(exchanges_[i].ending) != is_answered) continue;
      if (const auto question = without_route(exchanges_[i].request.mad)) by_node_[*question].exchanges.push_back(i);
    }
  }
}

void ReplayTransport::pair_up(const std::vector<Packet>& packets) {
  std::map<std::uint64_t, std::size_t> waiting;
  for (std::size_t place = 0; place < packets.size(); ++place) {
    const Packet& packet = packets[place];
    const std::uint64_t transaction = get(packet.mad, kWholeTransaction);
    if (packet.kind == Packet::Kind::request) {
      waiting[transaction] = exchanges_.size();
      exchanges_.push_back({packet});
    } else if (const auto asked = waiting.extract(transaction)) {
      exchanges_[asked.mapped()].ending = packet;
      exchanges_[asked.mapped()].place = place;
    }
  }
}

/// A walk does not look back along the link by which it found a switch. One that finds it otherwise will, and is told
/// what the switch at the near end had said of itself.
void ReplayTransport::learn_links() {
  std::map<Guid, Exchange> identities;
  for (std::size_t i = 0, captured = exchanges_.size(); i < captured; ++i) {
    if (!is_sound_answer(exchanges_[i].ending) || !is_node_info(exchanges_[i].ending->mad)) continue;
    Exchange probe = exchanges_[i];
    const mad::Bytes exits = exits_of(probe.request.mad), info = data_of(probe.ending->mad);
    const Guid far = get<Guid>(info, mad::node_info::kGuid);
    const auto entry = get<PortNumber>(info, mad::node_info::kEntryPort);
    identities.emplace(far, probe);
    if (exits.empty()) {
      local_node_ = far;
      local_port_guid_ = get<Guid>(info, mad::node_info::kPortGuid);
    } else if (const std::optional<Guid> near = node_at(exits.first(exits.size() - 1))) {
      const std::pair near_end(*near, exits.back()), far_end(far, entry);
      links_.emplace(near_end, far_end);
      if (!links_.emplace(far_end, near_end).second) continue;
      Exchange back = identities.at(*near);
      put(data_of(back.ending->mad), mad::node_info::kEntryPort, exits.back());
      back.request.mad = {};
      back.was_asked = true;
      by_node_[question_of(probe_beyond(far, entry), {})].exchanges.push_back(exchanges_.size());
      exchanges_.push_back(back);
    }
  }
}

std::optional<Guid> ReplayTransport::node_at(mad::Bytes exits) const {
  std::optional<Guid> node = local_node_;
  for (const PortNumber exit : exits) {
    const auto link = node ? links_.find({*node, exit}) : links_.end();
    node = link != links_.end() ? std::optional(link->second.first) : std::nullopt;
  }
  return node;
}

ReplayTransport::Question ReplayTransport::question_of(mad::Mad mad, mad::Destination destination) {
  put(mad, kWholeTransaction, 0);
  return is_smp(mad) ? Question{mad, Lid{}, 0} : Question{mad, destination.lid, destination.queue_pair};
}

std::optional<ReplayTransport::Question> ReplayTransport::without_route(const mad::Mad& mad) const {
  if (!is_smp(mad)) return std::nullopt;
  const mad::Bytes exits = exits_of(mad);
  const bool is_probe = is_node_info(mad) && !exits.empty();
  const std::optional<Guid> node = node_at(is_probe ? exits.first(exits.size() - 1) : exits);
  if (!node) return std::nullopt;
  if (is_probe) return question_of(probe_beyond(*node, exits.back()), {});
  mad::Mad bare = mad;
  put(bare, mad::header::kHopCount, 0);
  std::fill(bare.begin() + mad::header::kInitialPath, bare.end(), 0);
  put(bare, mad::header::kKey, *node);
  return question_of(bare, {});
}

ReplayTransport::Exchange* ReplayTransport::find(const mad::Mad& mad, mad::Destination destination) {
  const auto next_of = [&](Series& series) {
    return &exchanges_[series.exchanges[std::min(series.next++, series.exchanges.size() - 1)]];
  };
  const auto same = by_bytes_.find(question_of(mad, destination));
  if (same != by_bytes_.end() && same->second.next < same->second.exchanges.size()) return next_of(same->second);
  // Where this route's answers are used up, the site may have tried again by another.
  const std::optional<Question> question = without_route(mad);
  const auto alike = question ? by_node_.find(*question) : by_node_.end();
  if (alike != by_node_.end()) return next_of(alike->second);
  return same != by_bytes_.end() ? next_of(same->second) : nullptr;
}

void ReplayTransport::send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) {
  mad::Mad asked = mad::encode(request, transaction);
  mad::clear_keys(asked);
  Exchange* const exchange = find(asked, request.destination);
  if (exchange == nullptr) {
    ++unknown_;
    due_.insert({{now_ + retry.in_all(), 0}, {asked, sizeof(mad::Mad), true}});
    return;
  }
  exchange->was_asked = true;
  if (!request.is_smp()) is_limited_member_ = !is_full_member(exchange->request.partition);
  if (!exchange->ending) return;

  const Packet& ending = *exchange->ending;
  const Instant sent_then{exchange->request.time - start_}, ended_then{ending.time - start_};
  if (due_.empty()) lead_ = sent_then - now_;
  // A request that comes far earlier than it did must not wait until it is overdue.
  const Instant latest = now_ + (ended_then - sent_then) + retry.overdue_after();
  mad::Received received{ending.mad, sizeof(mad::Mad) - ending.missing_bytes, ending.kind == Packet::Kind::time_out};
  put(received.mad, mad::header::kTransaction, transaction);
  if (request.attribute == mad::kPortInfo && !std::ranges::equal(exits_of(asked), exits_of(exchange->request.mad))) {
    // PortInfo tells by which port the request came in.
    const mad::Bytes exits = exits_of(asked);
    if (!exits.empty()) {
      const std::pair last_hop(*node_at(exits.first(exits.size() - 1)), exits.back());
      put(data_of(received.mad), mad::port_info::kEntryPort, links_.at(last_hop).second);
    }
  }
  due_.insert({{std::max(now_, std::min(ended_then - lead_, latest)), exchange->place}, received});
}

bool ReplayTransport::receive(mad::Received& into, Instant until) {
  const bool has_one = !due_.empty() && due_.begin()->first.first <= until;
  sleep_until(has_one ? due_.begin()->first.first : until);
  if (has_one) into = due_.extract(due_.begin()).mapped();
  return has_one;
}

WallTime ReplayTransport::time_of(Instant instant) const {
  return start_ + std::chrono::floor<WallTime::duration>(instant.time_since_epoch());
}

std::size_t ReplayTransport::unasked() const { return std::ranges::count(exchanges_, false, &Exchange::was_asked); }

}  // namespace fabric_inspect::test
