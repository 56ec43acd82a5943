#include "source/saved_fabric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "capture/pcap.hpp"
#include "checks/fabric/doctor_case.hpp"
#include "diff/plan/plan_reader.hpp"
#include "saved/file_kind.hpp"
#include "saved/ibdiagnet/run_header.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "saved/saved_folder.hpp"
#include "saved/snapshot.hpp"
#include "saved/tables/saved_tables.hpp"

namespace fabric_inspect::source {

namespace {

using saved::FileKind;
using SavedContent = std::variant<checks::DoctorCase, diff::CablingPlan>;

constexpr std::string_view kSavedFabrics =
    "the output of 'ibwalk --json' or of ibnetdiscover, ibdiagnet's folder or db_csv, or a subnet list";

struct Wanted {
  bool may_be_plan = false;
  bool with_case = false;  // what `ibdoctor --save` adds to a snapshot
  bool with_tables = true;

  std::string remedy() const {
    return fmt::format(
        "give {}{}", kSavedFabrics,
        may_be_plan ? ", or a cabling plan in CSV with the headings from_name, from_port, to_name and to_port" : "");
  }
};

void refuse_known_kind(FileKind kind, const std::string& name) {
  if (const auto advice = saved::advice_on(kind)) {
    throw InputError(fmt::format("{} holds no topology that is read here: it is {}", name, advice->what),
                     std::string(advice->remedy));
  }
}

[[noreturn]] void refuse_binary(const std::string& name, const Wanted& wanted) {
  throw InputError(name + " holds no topology: it is not plain text, but perhaps a workbook, or UTF-16",
                   wanted.remedy() + ", in UTF-8");
}

/// `text` is what a json::Document is made from.
checks::DoctorCase read_json(const Wanted& wanted, auto&&... text) {
  checks::CaseNodes nodes;
  const json::Document document(std::forward<decltype(text)>(text)...,
                                wanted.with_case ? nodes.streams() : nodes.streams_without_earlier());
  if (wanted.with_case) return checks::read_case(document, std::move(nodes));
  return {saved::read_snapshot(document, std::move(nodes.now))};
}

/// What is held in memory whole: a plan, a dump amid any other text, or a snapshot in an archive.
struct WholeText {
  FileKind kind;
  std::string name;
  std::string text;

  SavedContent read(const Wanted& wanted) {
    if (trim(text).empty()) throw InputError(name + " is empty");
    if (kind == FileKind::json) return read_json(wanted, std::move(text), name);
    if (auto plan = diff::read_cabling_plan(text, name)) return std::move(*plan);
    if (saved::looks_like_ibnetdiscover(text)) {
      Fabric fabric = saved::read_ibnetdiscover(text, name);
      fabric.taken_at = saved::read_run_header(text).time;
      return checks::DoctorCase{std::move(fabric)};
    }
    refuse_known_kind(kind, name);
    diff::refuse_near_plan(text, name);
    if (text.find('\0') != std::string::npos) refuse_binary(name, wanted);
    throw InputError(name + " holds no topology", wanted.remedy() + ", as plain text in UTF-8");
  }
};

class SavedInput {
 public:
  SavedInput(const std::string& path, Wanted wanted) : name_(input_name(path)), wanted_(wanted) {
    for_each_input_file(
        path, [&](InputFile& file) { file.place() == InputFile::Place::alone ? add_alone(file) : add_member(file); });
  }

  SavedContent read() {
    if (snapshot_) return std::move(*snapshot_);
    if (std::optional<Fabric> fabric = folder_.join()) {
      fabric->notes.insert(fabric->notes.end(), unreadable_.begin(), unreadable_.end());
      return checks::DoctorCase{std::move(*fabric)};
    }
    if (only_text_) return only_text_->read(wanted_);
    if (!unreadable_.empty()) throw InputError(unreadable_.front());
    if (is_workbook_)
      throw InputError(name_ + " holds no topology: it is a workbook",
                       wanted_.may_be_plan ? "save the sheet as CSV in UTF-8" : wanted_.remedy());
    if (!example_.empty())
      throw InputError(fmt::format("{} holds no topology of ibdiagnet, OpenSM or ibnetdiscover; {}", name_, example_));
    throw InputError(name_ + " holds no topology", wanted_.remedy());
  }

 private:
  void add_alone(InputFile& file) {
    if (file.head().starts_with(capture::kFileHeader))
      throw InputError(name_ + " is a capture of MADs, which Wireshark opens", wanted_.remedy());
    const FileKind kind = saved::kind_of_file(file.head());
    if (kind == FileKind::json) return void(snapshot_ = read_json(wanted_, file, kLargestSavedFabric));
    if (saved::holds_topology(kind) && kind != FileKind::dump) return folder_.add(kind, file);
    // A terminal's log may go on to a dump, but these do not.
    const bool is_of_ibdiagnet = kind != FileKind::dump && saved::read_run_header(file.head()).is_of_ibdiagnet;
    if (is_of_ibdiagnet || kind == FileKind::recording || kind == FileKind::ufm_telemetry)
      refuse_known_kind(kind, name_);
    if (kind == FileKind::binary && !saved::looks_like_ibnetdiscover(file.head())) refuse_binary(name_, wanted_);
    only_text_ = {kind, name_, file.read_all(kLargestSavedFabric)};
  }

  void add_member(InputFile& file) {
    is_workbook_ = is_workbook_ || file.base_name() == "[Content_Types].xml" || file.base_name() == "content.xml";
    const FileKind kind = kind_of_member(file);
    if (kind == FileKind::binary) return;
    only_text_.reset();
    // A snapshot or a plan is meant only where nothing else is there.
    if (++text_files_ == 1 && (kind == FileKind::json || kind == FileKind::unknown) &&
        file.place() == InputFile::Place::in_archive) {
      only_text_ = {kind, file.name(), file.read_all(kLargestSavedFabric)};
    }
    if (kind < FileKind::tables || (kind == FileKind::tables && wanted_.with_tables)) folder_.add(kind, file);
    if (kind == FileKind::json) example_ = fmt::format("if {} is a snapshot, give that file", file.name());
    if (const auto advice = saved::advice_on(kind); advice && example_.empty()) {
      example_ = fmt::format("{} is {}: {}", file.name(), advice->what,
                             kind == FileKind::tables ? advice->remedy : "ibdiagnet2.db_csv is missing");
    }
  }

  /// A folder may hold files that are none of our business.
  FileKind kind_of_member(InputFile& file) try {
    return trim(file.head()).empty() ? FileKind::binary : saved::kind_of_file(file.head());
  } catch (const InputError& error) {
    if (file.place() == InputFile::Place::in_archive) throw;
    if (unreadable_.size() < 5) unreadable_.emplace_back(error.what());
    return FileKind::binary;
  }

  std::string name_;
  Wanted wanted_;
  saved::SavedFolder folder_;
  std::optional<checks::DoctorCase> snapshot_;
  std::optional<WholeText> only_text_;
  std::size_t text_files_ = 0;
  std::vector<std::string> unreadable_;
  std::string example_;  // of what is there instead
  bool is_workbook_ = false;
};

checks::DoctorCase read_fabric_content(const std::string& path, Wanted wanted) {
  SavedContent content = SavedInput(path, wanted).read();
  if (auto* found = std::get_if<checks::DoctorCase>(&content)) return std::move(*found);
  throw InputError(input_name(path) + " is a cable list, not a saved fabric",
                   "check a fabric against it with 'ibwalk diff PLAN [FABRIC]'");
}

/// The fabric as it was at the first of its two sweeps, of which only the counters are known.
std::optional<Fabric> first_sweep_of(const Fabric& fabric) {
  const auto was_read_twice = [](const Node& node) {
    return std::ranges::any_of(node.ports, [](const Port& port) { return port.extras->earlier_counters.was_asked(); });
  };
  if (std::ranges::none_of(fabric.nodes, was_read_twice)) return std::nullopt;
  Fabric earlier = fabric;
  for (Node& node : earlier.nodes) {
    node.firmware = {};
    node.routes = {};
    node.gauges = {};
    for (Port& port : node.ports) {
      port.counters = port.extras->earlier_counters;
      if (port.counters.was_asked() || port.extras->partitions.was_asked())
        port.extras.edit() = {.label = port.extras->label};
      port.gauges = {};
      if (port.counters && earlier.taken_at) earlier.taken_at = std::min(*earlier.taken_at, port.counters->read_at);
    }
  }
  return earlier;
}

}  // namespace

Fabric read_saved_fabric(const std::string& path) { return read_fabric_content(path, {}).fabric; }

checks::DoctorCase read_saved_case(const std::string& path, const std::optional<std::string>& tables) {
  if (path == "-" && tables == "-") throw InputError("only one of --from and --tables can be standard input");
  checks::DoctorCase found = read_fabric_content(path, {.with_case = true, .with_tables = !tables});
  if (tables) saved::add_tables_from(*tables, found.fabric);
  if (!found.earlier) found.earlier = first_sweep_of(found.fabric);
  return found;
}

std::variant<Fabric, diff::CablingPlan> read_fabric_or_plan(const std::string& path) {
  SavedContent content = SavedInput(path, {.may_be_plan = true}).read();
  if (auto* found = std::get_if<checks::DoctorCase>(&content)) return std::move(found->fabric);
  return std::get<diff::CablingPlan>(std::move(content));
}

}  // namespace fabric_inspect::source
