// --fabric NAME: a site's options for one of its fabrics.
#pragma once

#include <functional>

#include "common/command_line.hpp"

namespace fabric_inspect::cli {

/// The file gives values to those options of the tool that the command line leaves out. Where `judges_no_fabric` says
/// so, as for a command that judges one host, it gives only the ignore file and the rates.
Option add_fabric_option(Command& command, std::function<bool()> judges_no_fabric = {});

}  // namespace fabric_inspect::cli
