#include "source/source.hpp"

#include "mad/umad_transport.hpp"
#include "sim/demo.hpp"
#include "sim/sim_transport.hpp"
#include "source/saved_fabric.hpp"

namespace fabric_inspect {

Source::Source(SourceOptions options) : options_(std::move(options)) {
  if (options_.demo) demo_ = std::make_unique<sim::Demo>(options_.demo_hosts, system_clock());
}

Source::~Source() = default;

Fabric Source::read(const Progress& progress) {
  if (options_.from) return read_saved_fabric(*options_.from);
  Fabric fabric = walk(*scheduler(), progress);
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
