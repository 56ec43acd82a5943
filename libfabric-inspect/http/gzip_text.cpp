#include "http/gzip_text.hpp"

#include <new>

namespace fabric_inspect::http {
namespace {

constexpr int kGzipWindow = 16 + MAX_WBITS;
constexpr int kMemoryLevel = 8;  // zlib's default

/// With sound arguments, zlib fails to set up only for lack of memory.
void expect_set_up(int result) {
  if (result != Z_OK) throw std::bad_alloc();
}

void connect(z_stream& stream, std::string_view from, std::span<char> into) {
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(from.data()));
  stream.avail_in = static_cast<uInt>(from.size());
  stream.next_out = reinterpret_cast<Bytef*>(into.data());
  stream.avail_out = static_cast<uInt>(into.size());
}

void compress_onto(std::string& bytes, z_stream& stream, std::string_view text, int flush) {
  std::array<char, 16 << 10> piece{};
  do {
    connect(stream, text, piece);
    deflate(&stream, flush);
    text.remove_prefix(text.size() - stream.avail_in);
    bytes.append(piece.data(), piece.size() - stream.avail_out);
  } while (stream.avail_out == 0);
}

}  // namespace

GzipText::GzipText() {
  expect_set_up(deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, kMemoryLevel, Z_DEFAULT_STRATEGY));
}

GzipText::~GzipText() { deflateEnd(&stream_); }

void GzipText::append(std::string_view text) { compress_onto(bytes_, stream_, text, Z_NO_FLUSH); }

GzipReader::GzipReader(std::shared_ptr<const GzipText> text, std::string_view ending, Encoding encoding)
    : text_(std::move(text)), encoding_(encoding) {
  z_stream branch{};
  expect_set_up(deflateCopy(&branch, const_cast<z_stream*>(&text_->stream_)));  // which it only reads
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> end_of_branch(&branch, deflateEnd);
  compress_onto(ending_, branch, ending, Z_FINISH);
  left_ = {text_->bytes_, ending_};
  size_ = encoding == Encoding::gzip ? branch.total_out : branch.total_in;
  expect_set_up(inflateInit2(&inflater_, kGzipWindow));
}

GzipReader::~GzipReader() { inflateEnd(&inflater_); }

std::size_t GzipReader::read(std::span<char> into) {
  std::size_t filled = 0;
  for (std::string_view& part : left_) {
    const std::span<char> room = into.subspan(filled);
    if (encoding_ == Encoding::gzip) {
      const std::size_t copied = part.copy(room.data(), room.size());
      part.remove_prefix(copied);
      filled += copied;
    } else {
      connect(inflater_, part, room);
      inflate(&inflater_, Z_NO_FLUSH);
      part.remove_prefix(part.size() - inflater_.avail_in);
      filled += room.size() - inflater_.avail_out;
    }
    if (!part.empty()) break;
  }
  return filled;
}

}  // namespace fabric_inspect::http
