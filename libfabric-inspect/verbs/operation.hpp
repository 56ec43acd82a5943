#pragma once

#include <cstdint>

#include "base/words.hpp"

namespace fabric_inspect::verbs {

enum class Operation : std::uint8_t { send, write, read };
constexpr auto words_of(Operation) { return words("send", "write", "read"); }

}  // namespace fabric_inspect::verbs
