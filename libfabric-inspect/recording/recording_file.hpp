// The SQLite file behind a recording, and the blobs in it: docs/recordings.md.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "base/descriptor.hpp"
#include "monitor/sweep.hpp"
#include "recording/sample_codec.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace fabric_inspect::recording {

/// Every failure is an InputError that names the file.
class RecordingFile {
 public:
  enum class Access : bool { read, append };
  /// Null, a number, or bytes.
  using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view>;

  class Rows {
   public:
    /// Moves to the first row, then to each next one.
    bool next();
    std::int64_t number(int column) const;
    std::string_view bytes(int column) const;

   private:
    friend class RecordingFile;
    Rows(const RecordingFile& file, sqlite3_stmt* statement);
    const RecordingFile& file_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  /// To append, a missing or empty file becomes a recording. One of an earlier version is brought up to date.
  /// Any other file is refused before SQLite can touch it.
  RecordingFile(std::string path, Access access);

  Rows query(const char* sql, std::initializer_list<Value> values = {}) const;
  /// Gives the id of the last row that was inserted.
  std::int64_t execute(const char* sql, std::initializer_list<Value> values = {});

  std::string decompress(std::string_view blob, std::size_t most_bytes) const;
  [[noreturn]] void reject_as_damaged(std::string_view what) const;

  const std::string& path() const { return path_; }
  /// Of its tables. Each sweep has its own, which is no later.
  int version() const { return version_; }

 private:
  /// False where the file is empty.
  bool check_header(Access access) const;
  void check(int result) const;
  void run_script(const std::string& sql);

  std::string path_;
  int version_ = kRecordingVersion;
  Descriptor lock_;  // closed after the database, because closing any descriptor drops SQLite's locks
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

std::string compress_blob(std::string_view bytes);

std::string encode_topology(const monitor::Topology& topology);
std::string encode_jobs(const monitor::JobList& list);
std::string encode_slow_samples(const monitor::SlowSamples::Changes& changes);
/// `name` is what messages call the text. Each throws InputError.
monitor::Topology decode_topology(std::string text, const std::string& name);
monitor::JobList decode_jobs(std::string text, const std::string& name);
monitor::SlowSamples::Changes decode_slow_samples(std::string text, const std::string& name);

}  // namespace fabric_inspect::recording
