// A pcap file of ERF records of type InfiniBand, which is the form that Wireshark decodes as a link's packets.
//
// The kernel shows only the MAD and its address, so the headers around it are made up from those, and the CRCs are 0.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/time.hpp"
#include "mad/request.hpp"
#include "model/partition.hpp"

namespace fabric_inspect::capture {

struct Packet {
  /// It is the record's capture interface.
  enum class Kind : std::uint8_t { request, answer, time_out };

  Kind kind = Kind::request;
  WallTime time;
  Lid local_lid{};
  mad::Destination remote;  // an SMP needs neither
  PartitionKey partition{0xFFFF};
  mad::Mad mad{};
  std::size_t missing_bytes = 0;  // at the end of an answer that came short
};

/// Big-endian, with times in microseconds, and link type 197.
inline constexpr std::string_view kFileHeader{"\xA1\xB2\xC3\xD4\0\2\0\4\0\0\0\0\0\0\0\0\0\0\xFF\xFF\0\0\0\xC5", 24};

namespace record {
using mad::bits_at, mad::bytes_at, mad::Field;

inline constexpr unsigned kErf = 16, kLrh = kErf + 16, kBth = kLrh + 8, kDeth = kBth + 12, kMad = kDeth + 8;
inline constexpr unsigned kVariantCrc = kMad + sizeof(mad::Mad) + 4, kSize = kVariantCrc + 2;

inline constexpr Field kSeconds = bytes_at(0, 4);
inline constexpr Field kMicroseconds = bytes_at(4, 4);
inline constexpr Field kKind = bits_at(kErf + 9, 1, 0);
inline constexpr Field kServiceLevel = bits_at(kLrh + 1, 7, 4);
inline constexpr Field kDestinationLid = bytes_at(kLrh + 2, 2);
inline constexpr Field kSourceLid = bytes_at(kLrh + 6, 2);
inline constexpr Field kPartition = bytes_at(kBth + 2, 2);
inline constexpr Field kDestinationQueuePair = bytes_at(kBth + 5, 3);
inline constexpr Field kMissingBytes = bytes_at(kBth + 9, 3);  // the PSN, which a datagram has no use for
inline constexpr Field kSourceQueuePair = bytes_at(kDeth + 5, 3);
}  // namespace record

using Record = std::array<std::uint8_t, record::kSize>;

Record encode_record(const Packet& packet);

}  // namespace fabric_inspect::capture
