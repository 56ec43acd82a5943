#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fabric_inspect::cli {

/// Never the only carrier of a meaning: the text says it too.
enum class Tone : std::uint8_t { plain, heading, dim, good, warning, bad };

/// False where a non-empty NO_COLOR or a dumb terminal says so.
bool user_wants_colour();

/// For output that goes to a file although standard output is a terminal.
void turn_colour_off();

/// The text in its tone where standard output is a terminal; else as it is.
std::string paint(std::string_view text, Tone tone);

}  // namespace fabric_inspect::cli
