// Text that is held only compressed, at a twentieth of its size. So a slow scraper that keeps an old sweep alive costs
// little, and the usual scraper, which asks for gzip, costs no work.
#pragma once

#include <zlib.h>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace fabric_inspect::http {

/// The start of a gzip stream, to which each reader adds an ending of its own.
class GzipText {
 public:
  GzipText();
  GzipText(const GzipText&) = delete;
  GzipText& operator=(const GzipText&) = delete;
  ~GzipText();

  void append(std::string_view text);

 private:
  friend class GzipReader;

  z_stream stream_{};
  std::string bytes_;
};

enum class Encoding : bool { plain, gzip };

/// A text and an ending, as one stream.
class GzipReader {
 public:
  GzipReader(std::shared_ptr<const GzipText> text, std::string_view ending, Encoding encoding);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  std::size_t size() const { return size_; }

  /// The number of bytes given, which is 0 only at the end.
  std::size_t read(std::span<char> into);

 private:
  std::shared_ptr<const GzipText> text_;
  std::string ending_;                    // compressed
  std::array<std::string_view, 2> left_;  // of the two
  Encoding encoding_;
  std::size_t size_ = 0;
  z_stream inflater_{};
};

}  // namespace fabric_inspect::http
