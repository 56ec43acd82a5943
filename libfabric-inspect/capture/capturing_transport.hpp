#pragma once

#include <memory>

#include "base/clock.hpp"
#include "capture/capture_file.hpp"
#include "mad/transport.hpp"

namespace fabric_inspect::capture {

/// What a packet's headers say of this host.
struct LocalAddress {
  Lid lid{};
  std::optional<PartitionKey> partition;  // else the default one
};

/// The same transport, with every request, answer and time-out kept in the file, and no key. Throws InputError.
std::unique_ptr<mad::Transport> capturing(std::unique_ptr<mad::Transport> transport, std::shared_ptr<CaptureFile> file,
                                          LocalAddress local, const Clock& clock);

}  // namespace fabric_inspect::capture
