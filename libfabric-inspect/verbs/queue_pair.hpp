#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "verbs/attributes.hpp"
#include "verbs/handles.hpp"
#include "verbs/operation.hpp"

namespace fabric_inspect::verbs {

/// One end of a reliable connection, with all that it needs and its own zeroed buffer. Throws Failure.
class QueuePair {
 public:
  static constexpr unsigned kSendDepth = 128;

  /// An echo has one buffer, and sends back the very bytes that it received.
  enum class Role : std::uint8_t { origin, echo };

  /// Without `inline_bytes`, it takes what the device offers, up to the size at which inlining stops paying.
  QueuePair(const AddressVector& route, Role role, std::size_t capacity, std::optional<std::uint32_t> inline_bytes);
  QueuePair(const QueuePair&) = delete;
  QueuePair& operator=(const QueuePair&) = delete;

  const Contact& contact() const { return near_; }
  void connect(const Contact& far);
  /// What both ends can do, once they are connected.
  std::uint32_t inline_bytes() const { return inline_bytes_; }

  std::span<std::uint8_t> outgoing() const { return outgoing_; }
  std::span<std::uint8_t> incoming() const { return incoming_; }

  /// Prepares the work request that post() repeats.
  void aim(Operation operation, std::size_t bytes);

  // The timed loops' part, inline.

  void post(bool signalled) {
    request_.wr_id = ++posted_;
    request_.send_flags = flags_ | (signalled ? IBV_SEND_SIGNALED : 0);
    ibv_send_wr* refused = nullptr;
    if (const int error = ibv_post_send(pair_.get(), &request_, &refused)) explain_post(error);
  }

  void post_receive() {
    ibv_recv_wr* refused = nullptr;
    if (const int error = ibv_post_recv(pair_.get(), &receive_, &refused)) explain_post(error);
  }

  /// Takes one completion, if there is any.
  void poll() {
    ibv_wc completion;
    const int count = ibv_poll_cq(completions_.get(), 1, &completion);
    if (count == 0) return;
    if (count < 0 || completion.status != IBV_WC_SUCCESS) {
      explain_completion(count < 0 ? IBV_WC_GENERAL_ERR : completion.status);
    }
    if (completion.opcode == IBV_WC_RECV) {
      ++received_;
    } else {
      completed_ = completion.wr_id;  // and with it all the unsignalled ones before
    }
  }

  std::uint64_t posted() const { return posted_; }
  std::uint64_t outstanding() const { return posted_ - completed_; }
  std::uint64_t received() const { return received_; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::uint8_t* memory) const;
  };

  void create_pair(std::optional<std::uint32_t> inline_bytes);
  void register_buffer(Role role, std::size_t capacity);
  [[noreturn]] void explain_post(int error_number);
  [[noreturn]] void explain_completion(ibv_wc_status status) const;

  AddressVector route_;
  // Released from last to first.
  Handle<ibv_context> context_;
  Handle<ibv_pd> domain_;
  std::unique_ptr<std::uint8_t, Unmap> memory_{nullptr, Unmap{0}};
  Handle<ibv_mr> region_;
  Handle<ibv_cq> completions_;
  Handle<ibv_qp> pair_;

  std::span<std::uint8_t> outgoing_;
  std::span<std::uint8_t> incoming_;
  Contact near_;
  std::uint32_t inline_bytes_ = 0;
  ibv_sge request_piece_{};
  ibv_send_wr request_{};
  unsigned flags_ = 0;
  ibv_sge receive_piece_{};
  ibv_recv_wr receive_{};
  std::uint64_t posted_ = 0;
  std::uint64_t completed_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace fabric_inspect::verbs
