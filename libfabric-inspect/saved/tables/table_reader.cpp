#include <fmt/format.h>

#include <algorithm>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "saved/limits.hpp"
#include "saved/plain_text.hpp"
#include "saved/tables/saved_tables.hpp"

namespace fabric_inspect::saved {

namespace {

/// What follows the mark, if the line has it.
std::optional<Scanner> text_after(std::string_view line, std::string_view mark) {
  const std::size_t at = line.find(mark);
  return at == line.npos ? std::nullopt : std::optional(Scanner(line.substr(at + mark.size())));
}

bool take_decimal_or_hex(Scanner& in, std::uint16_t& into) { return in.take_number(into, in.take("0x") ? 16 : 10); }

class TableReader {
 public:
  TableReader(InputFile& file, SavedTables& into) : file_(file), saved_(into) {}

  void add(std::string_view line, std::size_t number) {
    Scanner in(line);
    while (in.take(">")) continue;
    if (in.take("0x")) {
      if (table_ != nullptr && !add_entry(in)) note_flaw(fmt::format("has a damaged entry on line {}", number));
    } else if (auto range = text_after(line, "Unicast lids [")) {
      start(text_after(line, " guid "));
      if (table_ != nullptr) read_range(*range, number);
    } else if (line.find("dump_ucast_routes:") != line.npos) {
      start(text_after(line, "Switch "));
    } else if (line.find("lids dumped") != line.npos) {
      if (table_ != nullptr) close(in);
    } else if (line.find("Multicast mlids") != line.npos) {
      table_ = nullptr;
    }
  }

 private:
  void start(std::optional<Scanner> guid_text) {
    table_ = nullptr;
    std::uint64_t guid = 0;
    if (!guid_text || !guid_text->take_hex(guid)) return;
    check_saved_limit(file_.name(), saved_.tables.size() + 1, kMostSavedTables, "forwarding tables");
    const std::string_view name = file_.place() == InputFile::Place::alone ? file_.name() : file_.base_name();
    table_ = &saved_.tables.emplace_back(SavedTable{.guid = Guid{guid}, .file = std::string(name)});
  }

  void read_range(Scanner in, std::size_t number) {
    std::uint16_t first = 0, last = 0;
    if (!take_decimal_or_hex(in, first) || !in.take("-") || !take_decimal_or_hex(in, last)) {
      return note_flaw(fmt::format("has a damaged heading on line {}", number));
    }
    table_->first_lid = first;
    table_->last_lid = last;
  }

  /// "0001 015 : (...)", "0001 015 # ...", "0001 : 015 : 02 : yes" or "0001 : UNREACHABLE".
  bool add_entry(Scanner in) {
    std::uint16_t lid = 0;
    if (!in.take_number(lid, 16) || lid > std::min(table_->last_lid.value_or(UINT16_MAX), ForwardingTable::kHighestTop))
      return false;
    in.take(":");
    PortNumber exit = ForwardingTable::kNoRoute;
    if (!in.take("unreachable")) {
      const std::size_t before = in.rest().size();
      if (!in.take_number(exit)) return false;
      // Ports have three digits, and "01" is the start of "015".
      if (in.rest().empty() ? before < 3 && file_.is_at_unended_line() : in.rest().find_first_of(":#") != 0)
        return false;
    }
    store(lid, exit);
    note_destination(Lid{lid}, in.rest());
    return true;
  }

  SavedTable::Block& block_of(std::size_t number) {
    const auto [found, is_new] = table_->blocks.try_emplace(number);
    if (is_new) {
      check_saved_limit(file_.name(), ++saved_.block_count, kMostSavedTableBlocks, "blocks of forwarding tables");
      found->second.exits.fill(ForwardingTable::kNoRoute);
    }
    return found->second;
  }

  void store(std::uint16_t lid, PortNumber exit) {
    const std::size_t number = ForwardingTable::block_of(Lid{lid});
    // Entries come in order.
    const auto last = table_->blocks.rbegin();
    SavedTable::Block& block = last != table_->blocks.rend() && last->first == number ? last->second : block_of(number);
    const std::size_t slot = lid % ForwardingTable::kBlockSize;
    if ((block.listed >> slot & 1) != 0) {
      note_flaw(fmt::format("repeats LID {} ({:#06x})", lid, lid));
      block.is_contradictory = block.is_contradictory || block.exits[slot] != exit;
    }
    block.listed |= std::uint64_t{1} << slot;
    block.exits[slot] = exit;
    ++table_->entries;
    table_->highest_entry = std::max(table_->highest_entry, lid);
  }

  void note_destination(Lid lid, std::string_view remark) {
    if (!table_->last_lid || file_.is_at_unended_line() || saved_.destinations.contains(lid)) return;
    std::uint64_t guid = 0;
    if (auto in = text_after(remark, "portguid "); in && in->take_hex(guid) && guid != 0)
      saved_.destinations[lid] = Guid{guid};
  }

  /// ibroute counts the entries that it printed. OpenSM gives the highest LID.
  void close(Scanner in) {
    std::size_t count = 0;
    if (!in.take_number(count)) return;
    table_->is_closed = count == table_->entries || (!in.take("valid") && count == table_->last_lid);
    if (!table_->is_closed) {
      note_flaw(fmt::format("has {}, but closes with a count of {}", counted(table_->entries, "entry", "entries"),
                            with_commas(count)));
    }
    table_ = nullptr;
  }

  void note_flaw(std::string flaw) {
    if (table_->flaw.empty()) table_->flaw = std::move(flaw);
  }

  InputFile& file_;
  SavedTables& saved_;
  SavedTable* table_ = nullptr;  // whose entries come next
};

}  // namespace

void read_tables(InputFile& file, SavedTables& into) {
  TableReader reader(file, into);
  file.for_each_line([&](std::string_view line, std::size_t number) {
    // A colour code, or the first byte of a mail's no-break space.
    const bool is_pasted = line.find('\x1b') != line.npos || line.find('\xC2') != line.npos;
    is_pasted ? reader.add(as_plain_text(line), number) : reader.add(line, number);
  });
}

}  // namespace fabric_inspect::saved
