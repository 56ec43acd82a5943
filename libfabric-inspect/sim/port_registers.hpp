// The registers of one simulated port. Each fills in an answer that holds the request so far, and gives a status.
#pragma once

#include <cstdint>

#include "sim/register_bytes.hpp"
#include "sim/subnet.hpp"

namespace fabric_inspect::sim {

std::uint16_t put_pddr(Subnet& subnet, PortRef port, RegisterBytes& answer);
std::uint16_t put_ppcnt(Subnet& subnet, PortRef port, RegisterBytes& answer);
std::uint16_t put_pphcr(Subnet& subnet, PortRef port, RegisterBytes& answer);
std::uint16_t put_pmlp(Subnet& subnet, PortRef port, RegisterBytes& answer);

}  // namespace fabric_inspect::sim
