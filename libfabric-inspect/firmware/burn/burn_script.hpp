// A plan as a POSIX shell script of mstflint commands.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "firmware/burn/burn_plan.hpp"
#include "mad/limits.hpp"

namespace fabric_inspect::firmware {

struct ScriptSetting {
  std::string folder;  // against which relative paths of images count
  mad::Limits limits;
  std::optional<std::string> adapter;  // the local one, where it must be named
  PortNumber port = 1;
  std::optional<std::string> keys;  // their path, which is all of them that the script holds
  std::optional<PartitionKey> partition;
};

void write_burn_script(std::ostream& out, const BurnPlan& plan, const ScriptSetting& setting);

/// The part that is the same in every script: functions that act on the plan's tables.
std::string_view burn_script_steps();

}  // namespace fabric_inspect::firmware
