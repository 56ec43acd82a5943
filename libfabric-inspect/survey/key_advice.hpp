// Where an M_Key is the likely cause of silence, and what to do about it.
#pragma once

#include <string_view>

#include "base/error.hpp"
#include "mad/keys.hpp"

namespace fabric_inspect::survey {

AccessError silent_local_port_error(const mad::KeyRing& keys);

/// For an active link, in a subnet that seems to be protected.
std::string_view explain_locked_far_end(mad::KeyStanding standing);

}  // namespace fabric_inspect::survey
