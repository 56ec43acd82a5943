#include "mad/key_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"
#include "mad/keys.hpp"

namespace fabric_inspect::mad {
namespace {

constexpr std::size_t kLargestKeyFile = 64 * kMebibyte;

struct KeyTableFile {
  const char* name;
  KeyTable Keys::*table;
};
constexpr std::array<KeyTableFile, 3> kKeyTableFiles{
    {{"guid2mkey", &Keys::management}, {"guid2pmkey", &Keys::performance}, {"guid2vskey", &Keys::vendor}}};
constexpr const char* kNeighboursFile = "neighbors";

using KeyWords = std::vector<std::string_view>;

bool is_absent(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored).type() == std::filesystem::file_type::not_found;
}

/// OpenSM reads a leading zero as octal, and people mean hexadecimal by it. A guess could raise traps.
std::optional<Key> parse_key(std::string_view text) {
  if (text.size() > 1 && text[0] == '0' && text[1] != 'x' && text[1] != 'X') return std::nullopt;
  const auto number = parse_decimal_or_hex<std::uint64_t>(text);
  return number ? std::optional(Key{*number}) : std::nullopt;
}

std::optional<CableEnd> parse_cable_end(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto guid = parse_guid(text.substr(0, colon));
  const auto port = parse_number<PortNumber>(text.substr(colon + 1));
  return guid && port ? std::optional(CableEnd{*guid, *port}) : std::nullopt;
}

/// Calls `visit(words, line_number)` for each line that is more than a comment.
void for_each_key_line(const std::string& path, auto visit) {
  const std::string text = read_text_file(path, kLargestKeyFile);
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    const KeyWords words = split(line.substr(0, line.find('#')), " \t=\"'");
    if (!words.empty()) visit(words, number);
  });
}

InputError bad_key_line(const std::string& path, std::size_t number, std::string_view expected,
                        const std::string& remedy = "copy the file afresh from the subnet manager's host") {
  return InputError(fmt::format("{}, line {}: this is not {}", input_name(path), number, expected), remedy);
}

/// OpenSM keeps the records of departed ports, with keys that may be old: so most, not all.
std::optional<Key> key_of_most(const KeyTable& table) {
  std::unordered_map<Key, std::size_t> holders;
  for (const auto& [guid, key] : table.by_port) {
    if (2 * ++holders[key] > table.by_port.size()) return key;
  }
  return std::nullopt;
}

KeyTable read_key_table(const std::string& path) {
  KeyTable table;
  for_each_key_line(path, [&](const KeyWords& words, std::size_t number) {
    const auto guid = parse_guid(words.front());
    const auto key = parse_key(words.back());
    if (words.size() != 2 || !guid || !key) throw bad_key_line(path, number, "a port GUID and a key");
    table.by_port[*guid] = *key;
  });
  table.usual = key_of_most(table);
  return table;
}

std::map<CableEnd, Guid> read_neighbours(const std::string& path) {
  std::map<CableEnd, Guid> neighbours;
  for_each_key_line(path, [&](const KeyWords& words, std::size_t number) {
    const auto near = parse_cable_end(words.front());
    const auto far = parse_cable_end(words.back());
    if (words.size() != 2 || !near || !far) throw bad_key_line(path, number, "the two ends of a link");
    neighbours[*near] = far->port_guid;
    neighbours.try_emplace(*far, near->port_guid);
  });
  return neighbours;
}

Keys read_key_folder(const std::filesystem::path& folder) {
  Keys keys;
  bool has_keys = false;
  for (const auto& [name, table] : kKeyTableFiles) {
    if (is_absent(folder / name)) continue;
    keys.*table = read_key_table(folder / name);
    has_keys |= !(keys.*table).by_port.empty();
  }
  if (!has_keys) {
    throw InputError(fmt::format("{} has no guid2mkey with keys in it", input_name(folder.native())),
                     "give --keys the master subnet manager's /var/cache/opensm, or a copy of it");
  }
  if (!is_absent(folder / kNeighboursFile)) keys.neighbours = read_neighbours(folder / kNeighboursFile);
  return keys;
}

/// The key alone, or the line "m_key KEY" of opensm.conf or ibdiag.conf.
Keys read_one_key(const std::string& path) {
  const std::string remedy = "write the key alone, as 0x and up to 16 hexadecimal digits, in a plain text file";
  std::optional<Key> key;
  bool has_table = false;
  for_each_key_line(path, [&](const KeyWords& words, std::size_t number) {
    if (lower_case(words.front()) == "m_key_per_port" && lower_case(words.back()) == "true") {
      throw InputError(input_name(path) + " has m_key_per_port, so its m_key is only a seed, and no port's key",
                       "give --keys the master subnet manager's /var/cache/opensm, which holds guid2mkey");
    }
    const bool is_named = lower_case(words.front()) == "m_key";
    has_table |= words.size() == 2 && words.front().starts_with("0x");
    const bool is_bare = words.size() == 1 && (parse_key(words.front()) || parse_guid(words.front()));
    if (!is_named && !is_bare) return;
    const auto found = words.size() <= 2 ? parse_key(words.back()) : std::nullopt;
    if (!found) throw bad_key_line(path, number, "an M_Key", remedy);
    if (key && key != found) {
      throw InputError(fmt::format("{}, line {}: this is a second M_Key", input_name(path), number),
                       "keys are never tried in turn, since a wrong one raises a trap: leave only the current one");
    }
    key = found;
  });
  if (key) return {.management = {.usual = key}};
  if (has_table) throw InputError(input_name(path) + " lists ports", "give --keys the folder that it is in");
  throw InputError(input_name(path) + " holds no M_Key", remedy);
}

Keys read_keys(const std::string& path) {
  // A message about a missing file would repeat it.
  if (path != "-" && is_absent(path) && (parse_key(path) || parse_guid(path))) {
    throw InputError("--keys takes a path, since every user of a host can see a key on a command line",
                     "put the key in a file that only you can read");
  }
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) ? read_key_folder(path) : read_one_key(path);
}

/// A pipe can be read only once, so it never counts as changed.
std::vector<std::filesystem::file_time_type> key_files_written_at(const std::filesystem::path& path) {
  std::vector files{path, path / kNeighboursFile};
  for (const KeyTableFile& file : kKeyTableFiles) files.push_back(path / file.name);
  std::vector<std::filesystem::file_time_type> times;
  for (const std::filesystem::path& file : files) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(file, ignored)) times.push_back(last_write_time(file, ignored));
  }
  return times;
}

}  // namespace

KeyFiles::KeyFiles(std::string path)
    : path_(std::move(path)),
      written_at_(key_files_written_at(path_)),
      keys_(std::make_shared<Keys>(read_keys(path_))) {}

const std::shared_ptr<const Keys>& KeyFiles::current() {
  auto written_at = key_files_written_at(path_);
  // Half of a key is a wrong key, so a file that may still be being copied has to wait.
  const auto is_fresh = [](auto time) {
    return std::chrono::abs(decltype(time)::clock::now() - time) < std::chrono::seconds(2);
  };
  if (written_at == written_at_ || std::ranges::any_of(written_at, is_fresh)) return keys_;
  written_at_ = std::move(written_at);
  try {
    auto keys = std::make_shared<Keys>(read_keys(path_));
    if (keys->management.by_port.empty() && !keys_->management.by_port.empty()) {
      throw InputError(input_name(path_) + " has lost the keys of its guid2mkey");
    }
    keys_ = std::move(keys);
  } catch (const InputError& error) {
    problem_ = error.what();
  }
  return keys_;
}

}  // namespace fabric_inspect::mad
