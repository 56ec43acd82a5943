#pragma once

#include "base/input_file.hpp"
#include "model/fabric.hpp"
#include "saved/ibdiagnet/gauge_records.hpp"

namespace fabric_inspect::saved {

/// ibdiagnet2.net_dump: every port of every switch, and the only file that says why one is down. Throws InputError.
Fabric read_net_dump(InputFile& file);

/// The bit error rates in ibdiagnet2.net_dump_ext. Throws InputError past a limit.
GaugeFile read_net_dump_ext(InputFile& file);

}  // namespace fabric_inspect::saved
