#pragma once

#include <memory>

#include "mad/port_choice.hpp"
#include "mad/transport.hpp"

namespace fabric_inspect::mad {

/// The real fabric, through libibumad. Throws AccessError.
std::unique_ptr<Transport> open_umad(const PortChoice& choice, std::optional<PartitionKey> partition);

}  // namespace fabric_inspect::mad
