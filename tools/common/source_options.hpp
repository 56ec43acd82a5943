// The options that every fabric tool shares.
#pragma once

#include <functional>

#include "common/command_line.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

/// For ibrtt too. Throws InputError.
PartitionKey parse_pkey_option(const std::string& given);

/// Returns --from. `judges_no_fabric` is as for add_fabric_option().
Option add_source_options(Command& command, source::SourceOptions& into, std::function<bool()> judges_no_fabric = {});

}  // namespace fabric_inspect::cli
