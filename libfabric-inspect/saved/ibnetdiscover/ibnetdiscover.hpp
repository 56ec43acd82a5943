// The text that ibnetdiscover prints.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string_view>

#include "model/fabric.hpp"
#include "saved/limits.hpp"

namespace fabric_inspect::saved {

inline constexpr std::size_t kMostUnreadableLines = 10'000;

/// Whether any line is one that ibnetdiscover writes, or part of one.
bool looks_like_ibnetdiscover(std::string_view text);

/// Reads the plain form, -g, --full or -p, amid any other text. `name` is what messages call the text.
///
/// A cabled port is physically up, in an unknown state; any other is down, unless its record is incomplete. A node
/// that only its neighbours mention is kept with what they say, behind a gap. A record that cannot be read is a gap.
/// The -p form has no node GUIDs, so each port of an adapter is a node that goes by its port GUID. The time is left
/// unknown, since a dump has no time zone. Throws InputError for no topology, for two, and past a limit.
Fabric read_ibnetdiscover(std::string_view text, std::string_view name);

/// ibnetdiscover's plain form, which ibsim loads. Gaps are comments that read_ibnetdiscover() understands.
void write_ibnetdiscover(std::ostream& out, const Fabric& fabric);

}  // namespace fabric_inspect::saved
