#pragma once

#include <string>

#include "rtt/channel.hpp"
#include "verbs/address_vector.hpp"

namespace fabric_inspect::rtt {

/// How far a session has come, and between which addresses, for the message of its failure.
class Stage {
 public:
  /// The ends go by the addresses of the control connection, until there is a route.
  Stage(const Channel& channel, const std::string& near_host, std::string name);

  void enter(std::string name) { name_ = std::move(name); }
  void use(const verbs::AddressVector& route, const std::string& far_host);

  /// Throws the same kind of Failure, with the stage and both ends before its words.
  [[noreturn]] void rethrow(const Failure& failure) const;

 private:
  std::string near_host_;
  std::string name_;
  std::string near_;
  std::string far_;
};

}  // namespace fabric_inspect::rtt
