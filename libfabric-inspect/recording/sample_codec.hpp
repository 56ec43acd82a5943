// Samples as bytes, for recordings: docs/recordings.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "monitor/samples.hpp"

namespace fabric_inspect::recording {

inline constexpr int kRecordingVersion = 2;

/// As differences from `base`, which holds the same ports or is empty. The result is meant to be compressed.
std::string encode_samples(const monitor::Samples& samples, const monitor::Samples& base);

/// Nothing where the bytes are not `count` samples.
std::optional<monitor::Samples> decode_samples(std::string_view bytes, std::size_t count, const monitor::Samples& base,
                                               int version = kRecordingVersion);

std::size_t most_encoded_size(std::size_t count);

}  // namespace fabric_inspect::recording
