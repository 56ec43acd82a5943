#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "base/descriptor.hpp"
#include "rtt/wire.hpp"
#include "verbs/failure.hpp"

namespace fabric_inspect::rtt {

using verbs::Failure;
using verbs::Problem;
using verbs::Trouble;

template <>
struct Fields<Problem> {
  static void describe(auto& self, auto field) {
    field("cause", self.cause);
    field("detail", self.detail);
  }
};

/// Either end may send this in place of any other message.
struct GiveUp {
  static constexpr const char* kType = "give_up";
  Problem problem;
  static void describe(auto& self, auto field) { field("problem", self.problem); }
};

/// What the other end gave up with.
struct PeersFailure : Failure {
  using Failure::Failure;
};

/// One line from a peer. Whatever is wrong with it throws a Failure.
class Message {
 public:
  Message(std::string line, std::string sender);

  const std::string& line() const { return line_; }

  template <class Body>
  bool is() const {
    return type_ == Body::kType;
  }

  /// Throws PeersFailure where a GiveUp came in its place.
  template <class Body>
  Body as() const {
    if (!is<Body>()) reject_in_place_of(Body::kType);
    Body body;
    try {
      decode(document_->root()["body"], body);
    } catch (const InputError& error) {
      throw Failure(Trouble::protocol, error.what());
    }
    return body;
  }

  [[noreturn]] void reject_in_place_of(std::string_view expected) const;

 private:
  std::string line_;
  std::string sender_;
  std::unique_ptr<json::Document> document_;
  std::string type_;
};

/// A control connection, on which every wait ends and no message grows past a limit. Throws Failure.
class Channel {
 public:
  static constexpr std::size_t kLongestMessage = 256 << 10;

  /// `peer` is what messages call the other end. `timeout` is for each single message.
  Channel(Descriptor socket, std::string peer, Duration timeout);

  const Descriptor& socket() const { return socket_; }
  const std::string& peer() const { return peer_; }
  Duration timeout() const { return timeout_; }
  /// For one that passes messages on, so that the socket's far end is not the peer's.
  void rename_peer(std::string peer) {
    peer_ = std::move(peer);
    is_relayed_ = true;
  }
  bool is_relayed() const { return is_relayed_; }
  void set_timeout(Duration timeout) { timeout_ = timeout; }
  void limit_messages(std::size_t bytes) { longest_ = bytes; }

  void send(const auto& body) { send_line(to_line(body)); }
  void send_line(std::string_view line);
  /// Tells the peer, if it is still there.
  void give_up(const Problem& problem);

  template <class Body>
  Body expect() {
    return receive(timeout_).as<Body>();
  }
  Message receive(Duration timeout);
  /// The next message, if all of it has arrived.
  std::optional<Message> try_receive();

  /// Whether the peer has said something or left, waiting so long for it.
  bool has_news(Duration timeout = {}) const;

 private:
  Descriptor socket_;
  std::string peer_;
  Duration timeout_;
  std::size_t longest_ = kLongestMessage;
  std::string unread_;
  bool is_relayed_ = false;
};

}  // namespace fabric_inspect::rtt
