#include "survey/key_advice.hpp"

namespace fabric_inspect::survey {

AccessError silent_local_port_error(const mad::KeyRing& keys) {
  const std::string cause = "the local port does not answer subnet management packets";
  switch (keys.standing({})) {
    case mad::KeyStanding::none_given:
      return {cause + ", most likely because an M_Key protects it",
              "give the key with --keys; a virtual function needs a physical adapter; else see dmesg"};
    case mad::KeyStanding::not_listed:
      return {cause + ", most likely because --keys has no M_Key for it",
              "check that the keys are this fabric's, and come from its master subnet manager"};
    default:
      return {cause + ", most likely because its M_Key is not the one from --keys",
              "get the current key from the master subnet manager; do not guess, since each try raises a trap"};
  }
}

std::string_view explain_locked_far_end(mad::KeyStanding standing) {
  switch (standing) {
    case mad::KeyStanding::none_given:
      return "the link is active, but its far end does not answer: most likely an M_Key protects it (--keys)";
    case mad::KeyStanding::not_listed:
      return "the link is active, but its far end does not answer: most likely it has an M_Key, and the files "
             "neighbors and guid2mkey do not say which (--keys)";
    default:
      return "the link is active, but its far end does not answer: a hung device, or its M_Key is not the one from "
             "--keys";
  }
}

}  // namespace fabric_inspect::survey
