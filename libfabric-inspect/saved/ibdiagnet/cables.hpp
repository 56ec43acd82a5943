// ibdiagnet's records of modules: the .cables file, and section CABLE_INFO.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "base/input_file.hpp"
#include "saved/ibdiagnet/gauge_records.hpp"

namespace fabric_inspect::saved {

/// Gives the value of a key in the form of column_key(), or an empty text.
using ModuleFields = std::function<std::string_view(std::string_view key)>;

/// Nothing where the record names no module.
std::optional<Gauges> read_module(const ModuleFields& field);

/// Throws InputError past a limit.
GaugeFile read_cables(InputFile& file);

}  // namespace fabric_inspect::saved
