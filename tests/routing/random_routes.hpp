#pragma once

#include "model/fabric.hpp"
#include "support/property.hpp"

namespace fabric_inspect::test {

/// A few switches that are cabled at random, some without hosts, with routes that arrive but need not be short.
Fabric randomly_routed(Dice& dice);

}  // namespace fabric_inspect::test
