// RapidJSON parses the text in place, a block at a time, and a TreeBuilder keeps what it finds.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "base/work_queue.hpp"
#include "json/reader.hpp"
#include "json/tree.hpp"

namespace fabric_inspect::json {

/// A handler for RapidJSON's reader.
class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  TreeBuilder(std::string name, std::vector<StreamedArray> streamed)
      : tree_{.name = std::move(name)}, awaited_(std::move(streamed)) {}

  /// The strings that come next lie in it.
  std::string& add_block(std::string block) {
    return *tree_.blocks.emplace_back(std::make_shared<std::string>(std::move(block)));
  }

  std::shared_ptr<const Tree> finish() { return std::make_shared<Tree>(std::move(tree_)); }

  bool Null() { return add(Entry::Type::null), end_value(); }
  bool Bool(bool flag) { return add(Entry::Type::flag).whole = flag ? 1 : 0, end_value(); }
  bool String(const char* text, unsigned size, bool) { return add_string(text, size), end_value(); }

  /// The library's own conversion overflows on an exponent near -2^31. What no double can hold stays text.
  bool RawNumber(const char* text, unsigned size, bool) {
    if (const auto whole = parse_number<std::uint64_t>({text, size})) {
      add(Entry::Type::whole_number).whole = *whole;
    } else if (double number = 0; std::from_chars(text, text + size, number).ec == std::errc{}) {
      add(Entry::Type::number).number = number;
    } else {
      add_string(text, size);
    }
    return end_value();
  }

  bool Key(const char* text, unsigned size, bool) {
    tree_.entries[open_[depth_ - 1]].name_bits |= name_bit({text, size});
    add_string(text, size);
    return true;
  }

  bool StartObject() { return open(Entry::Type::object); }
  bool EndObject(unsigned) { return close(), end_value(); }

  bool StartArray() {
    if (!open(Entry::Type::array)) return false;
    if (stream_depth_ == kNotStreaming && !awaited_.empty()) begin_stream_if_awaited();
    return true;
  }

  bool EndArray(unsigned) {
    if (depth_ == stream_depth_) end_stream();
    return close(), end_value();
  }

 private:
  static constexpr unsigned kNotStreaming = Document::kMostNesting + 1;
  static constexpr std::size_t kEntriesInAPart = 1 << 16;

  Entry& add(Entry::Type type) {
    Entry& entry = tree_.entries.emplace_back();
    entry.type = type;
    return entry;
  }

  void add_string(const char* text, unsigned size) {
    Entry& entry = add(Entry::Type::string);
    entry.text = text;
    entry.size = size;
  }

  bool open(Entry::Type type) {
    if (depth_ == Document::kMostNesting) return false;
    open_[depth_++] = tree_.entries.size();
    add(type);
    return true;
  }

  void close() {
    const std::size_t start = open_[--depth_];
    tree_.entries[start].size = static_cast<std::uint32_t>(tree_.entries.size() - start - 1);
  }

  bool end_value() {
    if (depth_ != stream_depth_) return true;
    ++items_;
    if (tree_.entries.size() >= kEntriesInAPart || tree_.blocks.size() > 2) hand_over_full_part();
    return true;
  }

  bool is_open(const StreamedArray& array) const {
    if (array.path.size() + 1 != depth_) return false;
    for (std::size_t i = 0; i < array.path.size(); ++i) {
      if (tree_.entries[open_[i]].type != Entry::Type::object) return false;
      if (tree_.entries[open_[i + 1] - 1].string() != array.path[i]) return false;
    }
    return true;
  }

  void begin_stream_if_awaited() {
    const auto found = std::ranges::find_if(awaited_, [&](const StreamedArray& array) { return is_open(array); });
    if (found == awaited_.end()) return;
    stream_ = std::move(*found);
    awaited_.erase(found);
    stream_depth_ = depth_;
    items_ = 0;
    outer_ = begin_part();
  }

  /// Gives the tree that was being built.
  Tree begin_part() {
    Tree part{.name = tree_.name,
              .blocks = {tree_.blocks.back()},
              .path = fmt::to_string(fmt::join(stream_.path, ".")),
              .first_item = items_};
    if (items_ > 0) part.entries.reserve(kEntriesInAPart + kEntriesInAPart / 4);
    part.entries.emplace_back().type = Entry::Type::array;
    return std::exchange(tree_, std::move(part));
  }

  static Document seal(Tree part) {
    part.entries.front().size = static_cast<std::uint32_t>(part.entries.size() - 1);
    return Document(std::make_shared<Tree>(std::move(part)));
  }

  void hand_over_full_part() {
    taking_.add([this, part = seal(begin_part())] { stream_.take(part); });
  }

  void end_stream() {
    taking_.finish();
    outer_.blocks.push_back(tree_.blocks.back());
    stream_.take(seal(std::exchange(tree_, std::move(outer_))));
    stream_depth_ = kNotStreaming;
  }

  Tree tree_;                                               // within a streamed array, its latest part
  std::array<std::size_t, Document::kMostNesting> open_{};  // the entries of the arrays and objects that have not ended
  unsigned depth_ = 0;

  std::vector<StreamedArray> awaited_;
  StreamedArray stream_;
  unsigned stream_depth_ = kNotStreaming;
  std::size_t items_ = 0;
  Tree outer_;  // the document around the streamed array
  WorkQueue taking_;
};

namespace {

/// Where a text that starts between two tokens can be cut between two others; 0 for nowhere.
std::size_t end_of_tokens(std::string_view text) {
  // No token holds a line's end.
  if (const std::size_t newline = text.rfind('\n'); newline != std::string_view::npos) return newline + 1;
  std::size_t end = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      is_in_string = !is_in_string;
    } else if (!is_in_string && (text[i] == ',' || text[i] == ' ')) {
      end = i + 1;
    }
  }
  return end;
}

struct Text {
  std::function<std::string()> next_block;  // empty at the end
  TreeBuilder builder;
  const char* block_end = nullptr;
  std::size_t line = 1;
};

struct BlockStream : rapidjson::InsituStringStream {
  BlockStream(Text& of, std::string& block) : rapidjson::InsituStringStream(block.data()), text(&of) {
    text->block_end = block.data() + block.size();
  }

  Text* text;
};

void skip_blanks_and_block_ends(BlockStream& stream) {
  for (Text& text = *stream.text;;) {
    if (const char next = stream.Peek(); next == ' ' || next == '\n' || next == '\r' || next == '\t') {
      text.line += stream.Take() == '\n' ? 1 : 0;
      continue;
    }
    std::string block = stream.src_ == text.block_end ? text.next_block() : std::string();
    if (block.empty()) return;
    stream = BlockStream(text, text.builder.add_block(std::move(block)));
  }
}

/// The library calls this between any two tokens. Since blocks end only there, no other byte pays for a test.
inline void SkipWhitespace(BlockStream& stream) {
  if (stream.Peek() <= ' ') skip_blanks_and_block_ends(stream);
}

}  // namespace
}  // namespace fabric_inspect::json

template <>
struct rapidjson::StreamTraits<fabric_inspect::json::BlockStream> : StreamTraits<InsituStringStream> {};

namespace fabric_inspect::json {
namespace {

std::shared_ptr<const Tree> parse_blocks(const std::function<std::string()>& next_block, const std::string& name,
                                         std::vector<StreamedArray> streamed) {
  Text text{next_block, {name, std::move(streamed)}};
  BlockStream stream(text, text.builder.add_block(next_block()));
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse<rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag>(stream,
                                                                                                     text.builder);
  // That a file is too large, or cannot be unpacked, explains whatever else is wrong with it.
  while (!next_block().empty()) continue;
  if (!result.IsError()) return text.builder.finish();

  if (result.Code() == rapidjson::kParseErrorTermination)
    throw InputError(fmt::format("{} is nested deeper than the limit of {} levels", name, Document::kMostNesting));
  if (result.Offset() >= static_cast<std::size_t>(text.block_end - stream.head_))
    throw InputError(name + " ends in the middle of its JSON", "it was cut short: save or copy it again");
  throw InputError(fmt::format("{}, line {}: not valid JSON: {}", name, text.line, GetParseError_En(result.Code())));
}

}  // namespace

Document::Document(std::string text, const std::string& name, std::vector<StreamedArray> streamed)
    : tree_(parse_blocks([&] { return std::exchange(text, {}); }, name, std::move(streamed))) {}

Document::Document(InputFile& file, std::size_t limit, std::vector<StreamedArray> streamed)
    : tree_(parse_blocks([&] { return file.next_block(limit, end_of_tokens); }, file.name(), std::move(streamed))) {}

}  // namespace fabric_inspect::json
