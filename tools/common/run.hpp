#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace fabric_inspect::cli {

enum class Exit : std::uint8_t { clean = 0, findings = 1, bad_input = 2, cannot_inspect = 3, partial = 4 };

/// All of a tool's main(): turns errors, and output that could not be written, into a message and an exit code.
int run(std::string_view tool, const std::function<Exit()>& body);

/// "TOOL: MESSAGE" on standard error.
void warn(std::string_view message);

}  // namespace fabric_inspect::cli
