#include "rtt/handshake.hpp"

#include <fmt/format.h>
#include <nettle/hmac.h>
#include <nettle/memops.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/file.hpp"
#include "base/text.hpp"
#include "rtt/socket.hpp"

namespace fabric_inspect::rtt {
namespace {

constexpr std::size_t kLongestGreeting = 1024;
constexpr unsigned kMostRefusalsLogged = 100;

/// All that every version of the protocol keeps.
struct Version {
  static constexpr const char* kType = "hello";
  unsigned version = 0;
  static void describe(auto& self, auto field) { field("version", self.version); }
};

struct Hello : Version {
  Service service = Service::serve;
  std::string nonce;
  bool has_secret = false;
  static void describe(auto& self, auto field) {
    Version::describe(self, field);
    field("service", self.service);
    field("nonce", self.nonce);
    field("has_secret", self.has_secret);
  }
};

struct Proof {
  static constexpr const char* kType = "proof";
  std::string digest;
  static void describe(auto& self, auto field) { field("digest", self.digest); }
};

/// Returns its nonce.
std::string say_hello(Channel& channel, const Credentials& credentials) {
  const Hello hello{{kProtocolVersion}, credentials.service, random_token(), credentials.secret.has_value()};
  channel.send(hello);
  return hello.nonce;
}

/// Returns its nonce.
std::string check_hello(const Message& message, const std::string& peer, const Credentials& credentials) {
  if (const unsigned version = message.as<Version>().version; version != kProtocolVersion) {
    throw Failure(
        Trouble::protocol,
        fmt::format("{} speaks version {} of the protocol, and this ibrtt version {}", peer, version, kProtocolVersion),
        "run the same release on both hosts");
  }
  const auto hello = message.as<Hello>();
  if (hello.service != credentials.service) {
    throw Failure(
        Trouble::protocol,
        fmt::format("{} is there for 'ibrtt {}', not 'ibrtt {}'", peer, word(hello.service), word(credentials.service)),
        "give one of them another --tcp-port");
  }
  if (hello.has_secret != credentials.secret.has_value()) {
    throw Failure(Trouble::refused,
                  peer + (hello.has_secret ? " has a secret, and this end none" : " has no secret, and this end one"),
                  "give both the same, with --secret-file or IBRTT_SECRET");
  }
  return hello.nonce;
}

/// `speaker` keeps one end's proof from being played back as the other's.
Proof proof_of(std::string_view speaker, const Credentials& credentials, const std::string& hosts_nonce,
               const std::string& callers_nonce) {
  const auto bytes_of = [](const std::string& text) { return reinterpret_cast<const std::uint8_t*>(text.data()); };
  const std::string key = credentials.secret.value_or("");
  const std::string text = fmt::format("ibrtt {} {} {}", speaker, hosts_nonce, callers_nonce);
  hmac_sha256_ctx context;
  hmac_sha256_set_key(&context, key.size(), bytes_of(key));
  hmac_sha256_update(&context, text.size(), bytes_of(text));
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  hmac_sha256_digest(&context, digest.size(), digest.data());
  return {hexadecimal(digest)};
}

bool same_proof(const Proof& a, const Proof& b) {
  return a.digest.size() == b.digest.size() && memeql_sec(a.digest.data(), b.digest.data(), a.digest.size()) != 0;
}

Failure wrong_secret() { return {Trouble::refused, "the secrets differ", "check --secret-file and IBRTT_SECRET"}; }

}  // namespace

std::optional<std::string> read_secret(const std::optional<std::string>& file) {
  const char* variable = std::getenv("IBRTT_SECRET");
  if (!file && variable == nullptr) return std::nullopt;
  std::string secret(trim(file ? read_text_file(*file, kMebibyte) : variable));
  if (!secret.empty()) return secret;
  throw InputError("the secret in " + (file ? input_name(*file) : "IBRTT_SECRET") + " is empty",
                   "make one with 'head -c 24 /dev/urandom | base64'");
}

std::string random_token() {
  std::array<std::uint8_t, 16> random{};
  if (::getentropy(random.data(), random.size()) != 0) throw AccessError("the kernel gives no random numbers", "");
  return hexadecimal(random);
}

void introduce_oneself(Channel& channel, const Credentials& credentials) {
  const std::string ours = say_hello(channel, credentials);
  if (!channel.has_news(channel.timeout())) {
    throw Failure(Trouble::timeout,
                  fmt::format("{} took the connection, but has not greeted in {}", channel.peer(),
                              describe_duration(channel.timeout())),
                  "it is busy with another client, or another program has that port");
  }
  const std::string theirs = check_hello(channel.receive(channel.timeout()), channel.peer(), credentials);
  channel.send(proof_of("caller", credentials, theirs, ours));
  if (!same_proof(channel.expect<Proof>(), proof_of("host", credentials, theirs, ours))) throw wrong_secret();
}

Lobby::Lobby(Descriptor listener, Credentials credentials, Duration timeout, std::size_t seats, Log log)
    : listener_(std::move(listener)),
      credentials_(std::move(credentials)),
      timeout_(timeout),
      seats_(seats),
      log_(std::move(log)) {}

std::optional<Channel> Lobby::admit(Instant deadline) {
  while (now() < deadline) {
    for (auto caller = callers_.begin(); caller != callers_.end();) {
      try {
        if (std::exchange(caller->has_news, false) && passes(*caller)) {
          Channel channel = std::move(caller->channel);
          channel.limit_messages(Channel::kLongestMessage);
          callers_.erase(caller);
          return channel;
        }
        if (now() >= caller->deadline) {
          throw Failure(Trouble::timeout, "it did not introduce itself within " + describe_duration(timeout_));
        }
        ++caller;
      } catch (const Failure& failure) {
        turn_away(*caller, failure.what());
        caller = callers_.erase(caller);
      }
    }
    std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}};
    for (const Caller& caller : callers_) watched.push_back({caller.channel.socket().get(), POLLIN, 0});
    wait_for(watched, callers_.empty() ? deadline : std::min(deadline, callers_.front().deadline));
    auto result = watched.begin();
    for (Caller& caller : callers_) caller.has_news = (++result)->revents != 0;
    greet_new_callers();
  }
  return std::nullopt;
}

void Lobby::greet_new_callers() {
  // A few at a time, so that a flood does not push a caller out before its answer was read.
  for (int count = 0; count < 8; ++count) {
    Descriptor socket = accept_from(listener_);
    if (!socket) return;
    const auto address = far_address(socket);
    Caller caller{Channel(std::move(socket), address ? to_string(address->ip) : "a caller", timeout_),
                  now() + timeout_};
    caller.channel.limit_messages(kLongestGreeting);
    try {
      caller.our_nonce = say_hello(caller.channel, credentials_);
    } catch (const Failure& failure) {
      turn_away(caller, failure.what());
      continue;
    }
    if (callers_.size() == seats_) {
      turn_away(callers_.front(), "too many connections are waiting");
      callers_.pop_front();
    }
    callers_.push_back(std::move(caller));
  }
}

bool Lobby::passes(Caller& caller) const {
  while (const auto message = caller.channel.try_receive()) {
    if (!caller.their_nonce) {
      caller.their_nonce = check_hello(*message, caller.channel.peer(), credentials_);
      continue;
    }
    if (!same_proof(message->as<Proof>(), proof_of("caller", credentials_, caller.our_nonce, *caller.their_nonce))) {
      caller.channel.give_up(wrong_secret().problem());
      throw wrong_secret();
    }
    caller.channel.send(proof_of("host", credentials_, caller.our_nonce, *caller.their_nonce));
    return true;
  }
  return false;
}

void Lobby::turn_away(Caller& caller, const std::string& why) {
  if (++turned_away_ <= kMostRefusalsLogged) log_(fmt::format("turned away {}: {}", caller.channel.peer(), why));
  if (turned_away_ == kMostRefusalsLogged) log_("further callers are turned away in silence");
}

}  // namespace fabric_inspect::rtt
