#include "capture/observer.hpp"

#include <map>
#include <utility>

namespace fabric_inspect::capture {
namespace {

class ObservedTransport final : public mad::Transport {
 public:
  ObservedTransport(std::unique_ptr<mad::Transport> inner, std::shared_ptr<Observer> observer, const Clock& clock)
      : inner_(std::move(inner)), observer_(std::move(observer)), clock_(clock) {}

  void send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) override {
    const Instant now = clock_.now();
    inner_->send(request, transaction, retry);
    if (waiting_.size() == kMostWaiting) waiting_.erase(waiting_.begin());
    SentRequest& sent = waiting_[transaction] = {request, transaction, now, inner_->is_limited_member()};
    sent.request.key = {};
    observer_->on_sent(sent);
  }

  bool receive(mad::Received& into, Instant until) override {
    if (!inner_->receive(into, until)) return false;
    const auto waiting = waiting_.extract(mad::get<std::uint32_t>(into.mad, mad::header::kTransaction));
    observer_->on_received(into, clock_.now(), waiting ? &waiting.mapped() : nullptr);
    return true;
  }

  std::optional<Guid> local_port_guid() const override { return inner_->local_port_guid(); }
  bool is_limited_member() const override { return inner_->is_limited_member(); }

 private:
  /// Far more than are ever in flight. Some requests never end, and would pile up in a monitor.
  static constexpr std::size_t kMostWaiting = 16'384;

  std::unique_ptr<mad::Transport> inner_;
  std::shared_ptr<Observer> observer_;
  const Clock& clock_;
  std::map<std::uint32_t, SentRequest> waiting_;
};

}  // namespace

std::unique_ptr<mad::Transport> observed(std::unique_ptr<mad::Transport> transport, std::shared_ptr<Observer> observer,
                                         const Clock& clock) {
  return std::make_unique<ObservedTransport>(std::move(transport), std::move(observer), clock);
}

}  // namespace fabric_inspect::capture
