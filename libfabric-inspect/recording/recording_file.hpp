// The SQLite file behind a recording, and the blobs in it: docs/recordings.md.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "monitor/sweep.hpp"
#include "recording/sample_codec.hpp"

struct sqlite3;

namespace fabric_inspect::recording {

struct Damaged : InputError {
  using InputError::InputError;
};

/// Every failure is an InputError that names the file.
class RecordingFile {
 public:
  enum class Access : bool { read, append };
  /// Null, a number, or bytes.
  using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view>;

  /// A copy, so that no lock is held while it is used.
  struct Row {
    std::vector<std::variant<std::int64_t, std::string>> cells;

    std::int64_t number(std::size_t column) const;
    std::string_view bytes(std::size_t column) const;
  };
  using Rows = std::vector<Row>;

  /// To append, a missing or empty file becomes a recording. One of an earlier version is brought up to date.
  /// Any other file is refused before SQLite can touch it.
  RecordingFile(std::string path, Access access);

  Rows query(const char* sql, std::initializer_list<Value> values = {}) const;
  /// False where damage came after the rows that it gave.
  bool query_up_to_damage(const char* sql, std::initializer_list<Value> values, Rows& rows) const;
  /// Gives the id of the last row that was inserted.
  std::int64_t execute(const char* sql, std::initializer_list<Value> values = {});
  /// Starts a transaction that no reader can hold up. False where one has the file now.
  bool try_begin();

  std::string decompress(std::string_view blob, std::size_t most_bytes) const;
  [[noreturn]] void reject_as_damaged(std::string_view what) const;

  const std::string& path() const { return path_; }
  /// Of its tables. Each sweep has its own, which is no later.
  int version() const { return version_; }
  /// Whether it was renamed or deleted since it was opened.
  bool has_moved() const;
  /// False on a Lustre mounted with noflock, or an NFS without its lock daemon.
  bool has_locks() const { return has_locks_; }
  /// How much shorter it is than its header says.
  std::uint64_t missing_bytes() const { return missing_bytes_; }
  /// Whether a recorder died while it wrote, and this user may not undo that.
  bool has_unfinished_write() const { return has_unfinished_write_; }

 private:
  void take_writers_lock();
  void open_to_read();
  void open_database(const std::string& name, int flags, const char* vfs = nullptr) const;
  void open_as_it_is() const;
  /// False where the file is empty.
  bool check_header() const;
  int run(const char* sql, std::initializer_list<Value> values, Rows& rows) const;
  int run_and_recover(const char* sql, std::initializer_list<Value> values, Rows& rows) const;
  void check(int result) const;
  void run_script(const std::string& sql);

  std::string path_;
  Access access_;
  int version_ = kRecordingVersion;
  bool has_locks_ = true;
  std::uint64_t missing_bytes_ = 0;
  Descriptor lock_;  // closed after the database, because closing any descriptor drops SQLite's locks
  mutable bool has_unfinished_write_ = false;
  mutable std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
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
