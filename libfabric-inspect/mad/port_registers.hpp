// The registers of a port's link: PLIB, PDDR, PPCNT and PPHCR. The layouts are those of mstflint's register tables.
#pragma once

#include <cstdint>
#include <optional>

#include "mad/queries.hpp"
#include "model/gauges.hpp"
#include "model/link_rate.hpp"

namespace fabric_inspect::mad {

/// The InfiniBand number of the local port that was asked for; 0 for none.
unsigned decode_port_number(const RegisterBlock& block);

struct PortOperation {
  bool is_infiniband = true;
  bool is_up = false;
  ReportedRate rate;
  std::optional<std::uint16_t> fec;

  /// Only the Reed-Solomon codes keep one.
  bool has_histogram() const;
  bool retransmits() const;
};

PortOperation decode_operation(const RegisterBlock& block);

// Each adds what its register holds. What the firmware does not count is left out.
void add_fec(const PortOperation& port, Gauges& into);
void add_error_counts(const RegisterBlock& block, const PortOperation& port, Gauges& into);
/// Without `bins`, bin N is taken to count N errors, as it does unless somebody has changed that.
void add_histogram(const RegisterBlock& counts, const RegisterBlock* bins, const PortOperation& port, Gauges& into);
void add_retransmissions(const RegisterBlock& block, Gauges& into);
void add_last_link_down(const RegisterBlock& block, Gauges& into);
void add_down_status(const RegisterBlock& first, const RegisterBlock* rest, Gauges& into);

/// Whether the firmware's text runs into the second block.
bool status_goes_on(const RegisterBlock& first);

}  // namespace fabric_inspect::mad
