#pragma once

#include "base/input_file.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::saved {

/// OpenSM's opensm-subnet.lst, or ibdiagnet2.lst: a line for each link. Throws InputError.
Fabric read_subnet_list(InputFile& file);

}  // namespace fabric_inspect::saved
