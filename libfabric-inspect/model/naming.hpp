// Unmanaged switches and unconfigured adapters all carry their factory's text, which tells none from the next.
#pragma once

#include <string>

#include "model/node.hpp"

namespace fabric_inspect {

/// Whether somebody named it: an adapter's name gives a host, and any other node's is no factory text.
bool has_own_name(const Node& node);

/// Its label, or its GUID in place of a factory text.
std::string distinct_label(const Node& node);

}  // namespace fabric_inspect
