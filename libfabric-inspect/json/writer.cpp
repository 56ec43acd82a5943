#include "json/writer.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <array>
#include <cmath>
#include <cstring>
#include <ostream>

namespace fabric_inspect::json {

class Writer::Stream : public rapidjson::Writer<rapidjson::StringBuffer> {
 public:
  Stream(std::ostream& out, Layout layout) : out_(out), layout_(layout) { Reset(buffer_); }

  void begin_object() {
    const bool starts_line = layout_ == Layout::lines && !level_stack_.Empty() && level_stack_.Top<Level>()->inArray;
    Prefix(rapidjson::kObjectType);
    if (starts_line) {
      buffer_.Put('\n');
      rapidjson::PutN(buffer_, ' ', level_stack_.GetSize() / sizeof(Level) / 2);
    }
    new (level_stack_.Push<Level>()) Level(false);
    WriteStartObject();
  }

  void end_object() {
    EndObject();
    const bool ends_document = IsComplete();
    if (ends_document) {
      buffer_.Put('\n');
      Reset(buffer_);
    }
    if (ends_document || buffer_.GetSize() >= kBlockSize) {
      out_.write(buffer_.GetString(), static_cast<std::streamsize>(buffer_.GetSize()));
      buffer_.Clear();
    }
  }

  /// For the program's own words, which need no escaping and are most of every document.
  void plain_string(std::string_view text) {
    Prefix(rapidjson::kStringType);
    char* const quoted = buffer_.Push(text.size() + 2);
    quoted[0] = quoted[text.size() + 1] = '"';
    std::memcpy(quoted + 1, text.data(), text.size());
  }

 private:
  static constexpr std::size_t kBlockSize = 1 << 16;

  rapidjson::StringBuffer buffer_;
  std::ostream& out_;
  Layout layout_;
};

Writer::Writer(std::ostream& out, Layout layout) : stream_(std::make_unique<Stream>(out, layout)) {}
Writer::~Writer() = default;

void Writer::key(std::string_view name) { stream_->plain_string(name); }

void Writer::value(std::nullopt_t) { stream_->Null(); }

void Writer::value(std::string_view text) {
  stream_->String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

void Writer::value(bool flag) { stream_->Bool(flag); }

void Writer::value(double number) { std::isfinite(number) ? stream_->Double(number) : stream_->Null(); }

void Writer::value(Guid guid) {
  std::array<char, 18> text{'0', 'x'};
  for (std::size_t i = 0; i < 16; ++i) text[17 - i] = "0123456789abcdef"[raw(guid) >> (4 * i) & 0xF];
  stream_->plain_string({text.data(), text.size()});
}

void Writer::identity(NodeId id) {
  member("guid", id.guid);
  if (id.instance != 0) member("instance", id.instance);
}

void Writer::write_word(std::string_view word) { stream_->plain_string(word); }
void Writer::write_signed(std::int64_t number) { stream_->Int64(number); }
void Writer::write_unsigned(std::uint64_t number) { stream_->Uint64(number); }
void Writer::begin_object() { stream_->begin_object(); }
void Writer::end_object() { stream_->end_object(); }
void Writer::begin_array() { stream_->StartArray(); }
void Writer::end_array() { stream_->EndArray(); }

}  // namespace fabric_inspect::json
