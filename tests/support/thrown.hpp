#pragma once

#include <string>

namespace fabric_inspect::test {

/// What the call threw as an `Expected`; empty where it threw nothing.
template <class Expected>
std::string message_of(auto call) {
  try {
    call();
  } catch (const Expected& error) {
    return error.what();
  }
  return "";
}

}  // namespace fabric_inspect::test
