// The one way to a fabric: live, simulated or saved.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mad/key_files.hpp"
#include "mad/keys.hpp"
#include "mad/limits.hpp"
#include "mad/port_choice.hpp"
#include "mad/scheduler.hpp"
#include "model/fabric.hpp"
#include "model/reading_kinds.hpp"
#include "saved/name_map.hpp"
#include "sim/demo.hpp"
#include "survey/walk/walk.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::capture {
class CaptureFile;
class Observer;
}  // namespace fabric_inspect::capture

namespace fabric_inspect::mad {
class KeyFiles;
}

namespace fabric_inspect::sim {
class Demo;
}

namespace fabric_inspect::source {

struct SourceOptions {
  mad::PortWish port;
  mad::Limits limits;
  std::optional<std::string> from;    // a path, or "-"
  std::optional<std::string> tables;  // a path, with `from`
  bool demo = false;
  std::optional<unsigned> demo_hosts;   // a fat tree in place of the demo cluster
  std::optional<std::string> name_map;  // a path; else the usual file, if there is one
  topology::Selector selector;
  std::optional<std::string> keys;  // a path
  std::optional<PartitionKey> partition;
  /// Both get every MAD of every connection.
  std::shared_ptr<capture::CaptureFile> capture;
  std::shared_ptr<capture::Observer> observer;
};

class Source {
 public:
  /// Throws InputError for a name map or keys that cannot be read.
  explicit Source(SourceOptions options);
  ~Source();

  const SourceOptions& options() const { return options_; }

  /// The whole fabric, with mapped names: the file's, or a fresh walk at each call. Throws InputError or AccessError.
  Fabric read(const survey::Progress& progress = {});

  /// An earlier reading of the counters that the file held beside the fabric of read(), or null.
  const Fabric* earlier() const { return earlier_ ? &*earlier_ : nullptr; }

  const saved::NameMap& names() const { return names_; }

  /// For a fabric that came some other way. Any thread may call it.
  void apply_names(Fabric& fabric) const { saved::apply_name_map(fabric, names_); }

  /// What --hosts and --rail leave, which is everything without them. Any thread may call it. Throws InputError.
  topology::Selection select(const Fabric& fabric) const { return topology::select_part(fabric, options_.selector); }

  /// Asks what is selected for these readings. A saved fabric stays as it is.
  void take_readings(Fabric& fabric, const topology::Selection& selection, ReadingKinds kinds,
                     const survey::Progress& progress = {});

  /// For asking more than the walk does. Null for a saved fabric. Throws AccessError.
  mad::Scheduler* scheduler();

  /// A transport of the caller's own, always from the port that the first call chose. Not for a saved fabric. Throws
  /// AccessError, or InputError for the capture's file.
  std::unique_ptr<mad::Transport> connect();

  /// As their files hold them now; the same object until those change. Null without --keys.
  std::shared_ptr<const mad::Keys> keys();
  /// Why keys() has not taken up a change, once.
  std::optional<std::string> take_key_problem();

  /// A sentence on this machine's ports in other fabrics or planes, where it has some and the user named no port.
  std::optional<std::string> note_on_other_fabrics(const Fabric& walked) const;

  /// The port that was last chosen on this machine.
  const std::optional<mad::PortChoice>& local_port() const { return local_port_; }

  /// Null unless the fabric is simulated.
  const sim::Demo* demo() const { return demo_.get(); }

 private:
  std::unique_ptr<mad::Transport> open_transport();

  SourceOptions options_;
  saved::NameMap names_;
  std::optional<Fabric> earlier_;
  std::unique_ptr<mad::KeyFiles> key_files_;
  std::optional<mad::PortChoice> local_port_;
  std::unique_ptr<sim::Demo> demo_;
  std::unique_ptr<mad::Transport> transport_;
  std::unique_ptr<mad::Scheduler> scheduler_;
};

}  // namespace fabric_inspect::source
