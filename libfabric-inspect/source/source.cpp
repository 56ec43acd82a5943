#include "source/source.hpp"

#include "mad/umad_transport.hpp"
#include "sim/demo.hpp"
#include "sim/sim_transport.hpp"
#include "source/saved_fabric.hpp"

namespace fabric_inspect {

Source::Source(SourceOptions options) : options_(std::move(options)) {
  if (const auto path = options_.name_map ? options_.name_map : usual_name_map_path()) names_ = read_name_map(*path);
  if (options_.demo) demo_ = std::make_unique<sim::Demo>(options_.demo_hosts, system_clock());
}

Source::~Source() = default;

Fabric Source::read(const Progress& progress) {
  Fabric fabric = options_.from ? read_saved_fabric(*options_.from) : walk(*scheduler(), progress);
  apply_names(fabric);
  if (demo_) fabric.source = Provenance::demo;
  return fabric;
}

mad::Scheduler* Source::scheduler() {
  if (!scheduler_ && !options_.from) {
    transport_ = connect();
    scheduler_ = std::make_unique<mad::Scheduler>(*transport_, system_clock(), options_.limits);
  }
  return scheduler_.get();
}

std::unique_ptr<mad::Transport> Source::connect() {
  if (demo_) return std::make_unique<sim::SimTransport>(demo_->subnet());
  local_port_ = mad::choose_port(read_local_adapters(), has_mad_interface(), options_.port);
  return mad::open_umad(*local_port_);
}

}  // namespace fabric_inspect
