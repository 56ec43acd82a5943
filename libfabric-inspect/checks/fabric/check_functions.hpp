// The rows of fabric_checks(). Each looks at the whole fabric, unless it says otherwise: diagnose() applies the scope.
#pragma once

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// Whether a subnet manager has ever brought a port to Active.
bool is_configured(const Fabric& fabric);

Faults check_subnet_manager(const Examination& exam);
Faults check_node_silent(const Examination& exam);
Faults check_port_not_active(const Examination& exam);
Faults check_link_down(const Examination& exam);

Faults check_duplicate_guid(const Examination& exam);
Faults check_duplicate_lid(const Examination& exam);
Faults check_duplicate_description(const Examination& exam);

Faults check_link_degraded(const Examination& exam);
Faults check_link_flapping(const Examination& exam);
Faults check_link_errors(const Examination& exam);
Faults check_congestion(const Examination& exam);

Faults check_uplinks_uneven(const Examination& exam);
Faults check_rail_miswired(const Examination& exam);
Faults check_host_missing(const Examination& exam);

// These compare only what is in the scope.
Faults check_route_broken(const Examination& exam);
Faults check_route_shared(const Examination& exam);
Faults check_partition_mismatch(const Examination& exam);
Faults check_firmware_mixed(const Examination& exam);

}  // namespace fabric_inspect::checks
