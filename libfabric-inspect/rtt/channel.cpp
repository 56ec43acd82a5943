#include "rtt/channel.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/text.hpp"
#include "rtt/socket.hpp"

namespace fabric_inspect::rtt {
namespace {

bool wait_on(const Descriptor& socket, short event, Instant deadline) {
  std::array watched{pollfd{socket.get(), event, 0}};
  return wait_for(watched, deadline);
}

Failure connection_closed(const std::string& peer) {
  return {Trouble::peer_gone, peer + " closed the connection", "it was stopped, or has crashed"};
}

Failure foreign_protocol(const std::string& peer) {
  return {Trouble::protocol, peer + " does not speak ibrtt's protocol", "check the host and --tcp-port"};
}

}  // namespace

Message::Message(std::string line, std::string sender) : line_(std::move(line)), sender_(std::move(sender)) {
  try {
    document_ = std::make_unique<json::Document>(line_, "a message from " + sender_);
    type_ = document_->root()["type"].as<std::string>();
  } catch (const InputError&) {
    throw foreign_protocol(sender_);
  }
}

void Message::reject_in_place_of(std::string_view expected) const {
  if (is<GiveUp>()) {
    const Problem problem = as<GiveUp>().problem;
    throw PeersFailure(problem.cause, fmt::format("{} reports: {}", sender_, fit_width(problem.detail, 1000)));
  }
  throw Failure(Trouble::protocol,
                fmt::format("{} sent '{}' in place of '{}'", sender_, fit_width(type_, 32), expected));
}

Channel::Channel(Descriptor socket, std::string peer, Duration timeout)
    : socket_(std::move(socket)), peer_(std::move(peer)), timeout_(timeout) {}

void Channel::send_line(std::string_view line) {
  const Instant deadline = now() + timeout_;
  while (!line.empty()) {
    const ssize_t size = ::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL);
    if (size >= 0) {
      line.remove_prefix(size);
    } else if (errno != EAGAIN && errno != EINTR) {
      throw connection_closed(peer_);
    } else if (!wait_on(socket_, POLLOUT, deadline)) {
      throw Failure(Trouble::timeout, fmt::format("{} has read nothing for {}", peer_, describe_duration(timeout_)));
    }
  }
}

void Channel::give_up(const Problem& problem) try {
  send(GiveUp{{problem.cause, printable(problem.detail)}});
} catch (const Failure&) {
  // The first failure is the one to report.
}

Message Channel::receive(Duration timeout) {
  const Instant deadline = now() + timeout;
  while (true) {
    if (auto message = try_receive()) return std::move(*message);
    if (!wait_on(socket_, POLLIN, deadline)) {
      throw Failure(Trouble::timeout, fmt::format("{} has said nothing for {}", peer_, describe_duration(timeout)),
                    "check that it still runs, or raise --timeout");
    }
  }
}

std::optional<Message> Channel::try_receive() {
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos && unread_.size() < longest_) {
    std::array<char, 4096> block;
    const ssize_t size = ::recv(socket_.get(), block.data(), block.size(), 0);
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
    if (size <= 0) throw connection_closed(peer_);
    unread_.append(block.data(), size);
    if (!unread_.starts_with('{')) throw foreign_protocol(peer_);
    end = unread_.find('\n', unread_.size() - size);
  }
  if (end >= longest_) {
    throw Failure(Trouble::protocol,
                  fmt::format("{} sent a message of more than {} bytes", peer_, with_commas(longest_)));
  }
  std::string line = unread_.substr(0, end + 1);
  unread_.erase(0, end + 1);
  return Message(std::move(line), peer_);
}

bool Channel::has_news(Duration timeout) const { return !unread_.empty() || wait_on(socket_, POLLIN, now() + timeout); }

}  // namespace fabric_inspect::rtt
