#include "capture/capturing_transport.hpp"

#include <algorithm>
#include <utility>

#include "capture/observer.hpp"

namespace fabric_inspect::capture {
namespace {

constexpr std::size_t kCommonHeaderSize = 24;

/// The upper half of the transaction id, which the kernel overwrites. The lower starts anew with each connection.
constexpr mad::Field kConnection = mad::bytes_at(8, 4);

/// Only of the attributes that we ask for is it known where they have keys.
bool has_asked_attribute(const mad::Mad& answer, const SentRequest* sent) {
  return sent != nullptr &&
         sent->request.attribute == mad::Attribute{mad::get<mad::Class>(answer, mad::header::kClass),
                                                   mad::get<std::uint16_t>(answer, mad::header::kAttribute)};
}

class PacketWriter final : public Observer {
 public:
  PacketWriter(std::shared_ptr<CaptureFile> file, LocalAddress local, const Clock& clock)
      : file_(std::move(file)), connection_(file_->begin_connection()), local_(local), clock_(clock) {}

  void on_sent(const SentRequest& sent) override {
    write({.kind = Packet::Kind::request, .mad = mad::encode(sent.request, sent.transaction)}, sent.at, &sent);
  }

  void on_received(const mad::Received& received, Instant at, const SentRequest* sent) override {
    Packet packet{.kind = received.timed_out ? Packet::Kind::time_out : Packet::Kind::answer};
    const std::size_t size = std::min(received.size, sizeof(mad::Mad));
    if (received.timed_out && sent != nullptr) {
      packet.mad = mad::encode(sent->request, sent->transaction);
    } else {
      const bool keeps_all = has_asked_attribute(received.mad, sent);
      std::copy_n(received.mad.begin(), keeps_all ? size : std::min(size, kCommonHeaderSize), packet.mad.begin());
      packet.missing_bytes = sizeof(mad::Mad) - size;
    }
    write(packet, at, sent);
  }

 private:
  void write(Packet packet, Instant at, const SentRequest* sent) {
    mad::clear_keys(packet.mad);
    mad::put(packet.mad, kConnection, connection_);
    packet.time = clock_.time_of(at);
    packet.local_lid = local_.lid;
    if (sent != nullptr && !sent->request.is_smp()) {
      const std::uint16_t number = partition_of(local_.partition.value_or(packet.partition));
      packet.partition = static_cast<PartitionKey>(sent->is_of_limited_member ? number : number | kFullMember);
      packet.remote = sent->request.destination;
    }
    file_->add(packet);
  }

  std::shared_ptr<CaptureFile> file_;
  std::uint32_t connection_;
  LocalAddress local_;
  const Clock& clock_;
};

}  // namespace

std::unique_ptr<mad::Transport> capturing(std::unique_ptr<mad::Transport> transport, std::shared_ptr<CaptureFile> file,
                                          LocalAddress local, const Clock& clock) {
  return observed(std::move(transport), std::make_shared<PacketWriter>(std::move(file), local, clock), clock);
}

}  // namespace fabric_inspect::capture
