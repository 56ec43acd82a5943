// The options that every fabric tool shares.
#pragma once

#include "common/command_line.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

/// For ibrtt too. Throws InputError.
PartitionKey parse_pkey_option(const std::string& given);

/// Returns --from.
Option add_source_options(Command& command, source::SourceOptions& into);

}  // namespace fabric_inspect::cli
