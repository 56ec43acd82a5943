// Answers from a capture, so that one file from a site reproduces its walk.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "capture/pcap.hpp"
#include "mad/transport.hpp"

namespace fabric_inspect::test {

/// Throws InputError. A last packet that is cut short is passed over.
std::vector<capture::Packet> read_capture(const std::string& path);

/// Each request gets what the same one got at the site, in the same order and after the same time. A walk that goes in
/// another order, as a later release's may, takes other directed routes: those are followed along the captured links.
/// What the capture does not hold times out.
///
/// It is its own clock, which starts when the capture did and never really waits.
class ReplayTransport final : public mad::Transport, public Clock {
 public:
  explicit ReplayTransport(const std::vector<capture::Packet>& packets);

  void send(const mad::Request& request, std::uint32_t transaction, mad::RetryPolicy retry) override;
  bool receive(mad::Received& into, Instant until) override;
  std::optional<Guid> local_port_guid() const override { return local_port_guid_; }
  bool is_limited_member() const override { return is_limited_member_; }

  Instant now() const override { return now_; }
  WallTime wall() const override { return time_of(now_); }
  WallTime time_of(Instant instant) const override;
  void sleep_until(Instant instant) override { now_ = std::max(now_, instant); }

  /// Requests that the capture does not hold.
  std::size_t unknown() const { return unknown_; }
  /// Captured requests that nobody has asked again.
  std::size_t unasked() const;

 private:
  struct Exchange {
    capture::Packet request;
    std::optional<capture::Packet> ending;
    std::size_t place = 0;  // of the ending, in the file
    bool was_asked = false;
  };
  /// A request without its transaction id.
  struct Question {
    mad::Mad mad;
    Lid lid;
    std::uint32_t queue_pair;
    friend auto operator<=>(const Question&, const Question&) = default;
  };
  /// The exchanges that a question gets in turn; the last one from then on.
  struct Series {
    std::vector<std::size_t> exchanges;
    std::size_t next = 0;
  };

  static Question question_of(mad::Mad mad, mad::Destination destination);
  void pair_up(const std::vector<capture::Packet>& packets);
  void learn_links();
  std::optional<Guid> node_at(mad::Bytes exits) const;
  /// An SMP by the node that it reaches, or NodeInfo by the last port that it leaves, whatever the route.
  std::optional<Question> without_route(const mad::Mad& mad) const;
  Exchange* find(const mad::Mad& mad, mad::Destination destination);

  std::vector<Exchange> exchanges_;
  std::map<Question, Series> by_bytes_, by_node_;
  std::optional<Guid> local_node_, local_port_guid_;
  std::map<std::pair<Guid, PortNumber>, std::pair<Guid, PortNumber>> links_;  // each end's far end

  WallTime start_;
  Instant now_;
  Duration lead_{};  // of the site's clock, which went on while its processor worked
  std::multimap<std::pair<Instant, std::size_t>, mad::Received> due_;
  bool is_limited_member_ = false;
  std::size_t unknown_ = 0;
};

}  // namespace fabric_inspect::test
