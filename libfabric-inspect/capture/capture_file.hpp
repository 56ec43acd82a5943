#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "base/descriptor.hpp"
#include "capture/pcap.hpp"

namespace fabric_inspect::capture {

/// The file of --capture. Each packet is written at once, so that a run that crashes or is killed leaves all of them.
/// Where it can take no more, it ends with a whole packet, and the run goes on. Any thread may use it.
class CaptureFile {
 public:
  enum class State : std::uint8_t { unopened, open, full, failed };

  static constexpr std::uint64_t kUsualLimit = std::uint64_t{256} << 20;

  /// Touches nothing yet. Throws InputError where the path cannot be written, or holds anything but an older capture.
  explicit CaptureFile(std::string path, std::uint64_t most_bytes = kUsualLimit);

  /// Gives the number of a new opening of the local port. The first replaces the file, and throws InputError.
  std::uint32_t begin_connection();
  void add(const Packet& packet);
  /// Some file systems report a failure only now.
  void finish();

  const std::string& path() const { return path_; }
  State state() const;
  /// Why it has ended early, once.
  std::optional<std::string> take_problem();

 private:
  void append(mad::Bytes bytes);
  void end(State state, const std::string& why);

  const std::string path_;
  const std::uint64_t most_bytes_;
  mutable std::mutex mutex_;
  Descriptor file_;
  State state_ = State::unopened;
  std::uint64_t size_ = 0;
  std::uint32_t connections_ = 0;
  std::optional<std::string> problem_;
};

}  // namespace fabric_inspect::capture
