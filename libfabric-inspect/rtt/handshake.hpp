// How two ends agree on the protocol and prove that they share a secret, which itself never travels.
//
//   both    hello {version, service, nonce, has_secret}
//   caller  proof
//   host    proof, once the caller's has passed
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>

#include "rtt/channel.hpp"
#include "rtt/control.hpp"

namespace fabric_inspect::rtt {

inline constexpr unsigned kProtocolVersion = 1;

enum class Service : std::uint8_t { serve, matrix, launch };
constexpr auto words_of(Service) { return words("serve", "matrix", "launch"); }

struct Credentials {
  Service service = Service::serve;
  std::optional<std::string> secret;
};

/// From the file, or else from IBRTT_SECRET, without outer blanks. Throws InputError.
std::optional<std::string> read_secret(const std::optional<std::string>& file);

/// 128 bits in hexadecimal, for a nonce or a secret.
std::string random_token();

/// The caller's part. Throws Failure.
void introduce_oneself(Channel& channel, const Credentials& credentials);

/// The host's part, with all callers side by side, so that one who stalls keeps nobody out.
class Lobby {
 public:
  /// When more than `seats` callers wait, the one who came first is turned away.
  Lobby(Descriptor listener, Credentials credentials, Duration timeout, std::size_t seats, Log log);

  /// The next caller who passes; none at the deadline.
  std::optional<Channel> admit(Instant deadline);

 private:
  struct Caller {
    Channel channel;
    Instant deadline;
    std::string our_nonce;
    std::optional<std::string> their_nonce;
    bool has_news = true;
  };

  void greet_new_callers();
  bool passes(Caller& caller) const;
  void turn_away(Caller& caller, const std::string& why);

  Descriptor listener_;
  Credentials credentials_;
  Duration timeout_;
  std::size_t seats_;
  Log log_;
  std::list<Caller> callers_;
  unsigned turned_away_ = 0;
};

}  // namespace fabric_inspect::rtt
