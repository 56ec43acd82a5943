#pragma once

#include "rtt/control.hpp"
#include "rtt/echo.hpp"

namespace fabric_inspect::rtt {

struct ServerOptions {
  verbs::PortWish ports;
  Allowance allowance;
  Duration idle{};  // after which it leaves; callers who are turned away do not count
};

/// Serves clients one after another, or without a secret only one, whose Failure it then throws.
void serve(const ServerOptions& options, const Control& control, const Log& log);

}  // namespace fabric_inspect::rtt
