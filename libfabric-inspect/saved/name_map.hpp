// infiniband-diags' node name map: lines of GUID "NAME".
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "model/fabric.hpp"

namespace fabric_inspect::saved {

using NameMap = std::unordered_map<Guid, std::string>;

/// As in infiniband-diags, the first line for a GUID counts. `name` is what messages call the text. Throws InputError.
NameMap parse_name_map(std::string_view text, std::string_view name);

/// Throws InputError.
NameMap read_name_map(const std::string& path);

/// Where the site's map is, if it has one.
std::optional<std::string> usual_name_map_path();

/// Names the nodes that the map holds, and leaves the others as they are.
void apply_name_map(Fabric& fabric, const NameMap& names);

}  // namespace fabric_inspect::saved
