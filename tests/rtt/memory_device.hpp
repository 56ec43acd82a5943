// A verbs device of plain memory, "memory0". Linking it replaces libibverbs's calls.
//
// It shows what Soft-RoCE cannot: it takes no time, it has LIDs, it can corrupt data, and as on hardware a send queue's
// slot is freed only when a signalled completion has been polled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace fabric_inspect::test {

struct MemoryDevice {
  std::uint32_t most_inline = 512;
  std::optional<std::size_t> corrupts_byte;  // of every message that is long enough
  bool drops_everything = false;             // and reports that its retries are exceeded

  std::uint64_t posts = 0;
  std::uint64_t inline_posts = 0;
  std::uint64_t receive_posts = 0;
  std::uint64_t polls = 0;
};

/// To be touched only while no other thread uses the device.
MemoryDevice& memory_device();

}  // namespace fabric_inspect::test
