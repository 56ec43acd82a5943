#include "source/source.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "capture/capturing_transport.hpp"
#include "capture/observer.hpp"
#include "checks/fabric/doctor_case.hpp"
#include "mad/key_files.hpp"
#include "mad/umad_transport.hpp"
#include "sim/demo.hpp"
#include "sim/sim_transport.hpp"
#include "source/saved_fabric.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::source {

Source::Source(SourceOptions options) : options_(std::move(options)) {
  if (const auto path = options_.name_map ? options_.name_map : saved::usual_name_map_path())
    names_ = saved::read_name_map(*path);
  if (options_.keys) key_files_ = std::make_unique<mad::KeyFiles>(*options_.keys);
  if (options_.demo) demo_ = std::make_unique<sim::Demo>(options_.demo_hosts, system_clock());
}

Source::~Source() = default;

Fabric Source::read(const survey::Progress& progress) {
  checks::DoctorCase found = options_.from ? read_saved_case(*options_.from, options_.tables)
                                           : checks::DoctorCase{survey::walk(*scheduler(), progress)};
  earlier_ = std::move(found.earlier);
  if (earlier_) apply_names(*earlier_);
  Fabric fabric = std::move(found.fabric);
  apply_names(fabric);
  if (demo_) fabric.source = Provenance::demo;
  return fabric;
}

void Source::take_readings(Fabric& fabric, const topology::Selection& selection, ReadingKinds kinds,
                           const survey::Progress& progress) {
  if (scheduler() == nullptr || kinds.empty()) return;
  survey::survey_readings(*scheduler(), fabric, kinds, {selection.node_list(), selection.ports}, progress);
}

mad::Scheduler* Source::scheduler() {
  if (!scheduler_ && !options_.from) {
    transport_ = connect();
    scheduler_ = std::make_unique<mad::Scheduler>(*transport_, system_clock(), options_.limits);
    scheduler_->use_keys(keys());
  }
  return scheduler_.get();
}

std::unique_ptr<mad::Transport> Source::connect() {
  std::unique_ptr<mad::Transport> transport = open_transport();
  if (options_.observer) transport = capture::observed(std::move(transport), options_.observer, system_clock());
  if (!options_.capture) return transport;
  const Lid lid = local_port_ ? local_port_->gsi.port.address.lid.value_or(Lid{}) : Lid{};
  return capture::capturing(std::move(transport), options_.capture, {lid, options_.partition}, system_clock());
}

std::unique_ptr<mad::Transport> Source::open_transport() {
  if (demo_) {
    auto transport = std::make_unique<sim::SimTransport>(demo_->subnet());
    transport->wished_partition = options_.partition;
    return transport;
  }
  const std::vector<host::LocalAdapter> adapters = host::read_local_adapters();
  local_port_ = local_port_ ? mad::choose_same_port(adapters, host::has_mad_interface(), *local_port_)
                            : mad::choose_port(adapters, host::has_mad_interface(), options_.port);
  return mad::open_umad(*local_port_, options_.partition);
}

std::shared_ptr<const mad::Keys> Source::keys() { return key_files_ ? key_files_->current() : nullptr; }

std::optional<std::string> Source::take_key_problem() { return key_files_ ? key_files_->take_problem() : std::nullopt; }

std::optional<std::string> Source::note_on_other_fabrics(const Fabric& walked) const {
  if (!local_port_ || options_.port.adapter || options_.port.port) return std::nullopt;
  std::vector<std::string> labels;
  for (const mad::ChosenPort& port : mad::ports_elsewhere(host::read_local_adapters(), walked))
    labels.push_back(port.port.is_on_fabric() || port.port.role == host::PortRole::smi
                         ? port.label()
                         : fmt::format("{} ({})", port.label(), describe(port.port.role)));
  if (labels.empty()) return std::nullopt;
  return fmt::format("this is the fabric of {}; choose another fabric or plane of this host{} with -C and -P: {}",
                     local_port_->gsi.label(), walked.gaps.empty() ? "" : ", unless it lies behind a gap,",
                     join(labels));
}

}  // namespace fabric_inspect::source
