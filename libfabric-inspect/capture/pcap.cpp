#include "capture/pcap.hpp"

#include <algorithm>
#include <utility>

namespace fabric_inspect::capture {
namespace {

using mad::put;
using namespace record;

void put_record_headers(Record& bytes, const Packet& packet) {
  constexpr unsigned infiniband = 21, million = 1'000'000;
  const auto time = static_cast<std::uint64_t>(packet.time.time_since_epoch().count());
  put(bytes, kSeconds, time / million);
  put(bytes, kMicroseconds, time % million);
  put(bytes, bytes_at(8, 4), kSize - kErf);   // bytes kept
  put(bytes, bytes_at(12, 4), kSize - kErf);  // of so many

  // ERF's time is in seconds with a binary point, and alone is little-endian.
  put(bytes, bytes_at(kErf, 8), (time / million << 32) + (time % million << 32) / million);
  std::reverse(bytes.begin() + kErf, bytes.begin() + kErf + 8);
  put(bytes, bytes_at(kErf + 8, 1), infiniband);
  put(bytes, kKind, packet.kind);
  put(bytes, bits_at(kErf + 9, 2, 2), true);                                   // the length is not padded
  put(bytes, bits_at(kErf + 9, 4, 4), packet.kind == Packet::Kind::time_out);  // a receive error
  put(bytes, bytes_at(kErf + 10, 2), kSize - kErf);                            // of the record
  put(bytes, bytes_at(kErf + 14, 2), kSize - kLrh);                            // on the wire
}

void put_link_headers(Record& bytes, const Packet& packet) {
  constexpr unsigned management_lane = 15, has_bth = 2, datagram_send = 0x64, well_known_q_key = 0x8001'0000;
  const bool is_smp = mad::get<mad::Class>(packet.mad, mad::header::kClass) == mad::Class::directed_smp;
  const mad::Destination permissive{Lid{mad::kPermissiveLid}, 0, 0};
  mad::Destination from = is_smp ? permissive : mad::Destination{packet.local_lid, packet.remote.service_level};
  mad::Destination to = is_smp ? permissive : packet.remote;
  if (packet.kind == Packet::Kind::answer) std::swap(from, to);

  put(bytes, bits_at(kLrh, 7, 4), is_smp ? management_lane : 0);
  put(bytes, kServiceLevel, to.service_level);
  put(bytes, bits_at(kLrh + 1, 1, 0), has_bth);
  put(bytes, kDestinationLid, to.lid);
  put(bytes, bytes_at(kLrh + 4, 2), (kVariantCrc - kLrh) / 4);
  put(bytes, kSourceLid, from.lid);
  put(bytes, bytes_at(kBth, 1), datagram_send);
  put(bytes, kPartition, packet.partition);
  put(bytes, kDestinationQueuePair, to.queue_pair);
  put(bytes, kMissingBytes, packet.missing_bytes);
  put(bytes, bytes_at(kDeth, 4), is_smp ? 0 : well_known_q_key);
  put(bytes, kSourceQueuePair, from.queue_pair);
}

}  // namespace

Record encode_record(const Packet& packet) {
  Record bytes{};
  put_record_headers(bytes, packet);
  put_link_headers(bytes, packet);
  std::ranges::copy(packet.mad, bytes.begin() + kMad);
  return bytes;
}

}  // namespace fabric_inspect::capture
