#include "recording/recording_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/file.hpp"
#include "mad/wire.hpp"

namespace fabric_inspect::recording {
namespace {

constexpr std::uint32_t kApplicationId = 0x69627470;  // "ibtp"

/// A new file gets the tables of version 1, and then what each later version adds.
constexpr const char* kTables = R"(
  CREATE TABLE blobs (id INTEGER PRIMARY KEY, content BLOB NOT NULL);
  CREATE TABLE sweeps (
    id INTEGER PRIMARY KEY, time_us INTEGER NOT NULL, duration_us INTEGER NOT NULL, starts_run INTEGER NOT NULL,
    is_key INTEGER NOT NULL, topology INTEGER NOT NULL, jobs INTEGER, outage BLOB, samples BLOB NOT NULL);
)";
constexpr const char* kAddedInVersion2 = R"(
  ALTER TABLE sweeps ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE sweeps ADD COLUMN slow BLOB;
)";

}  // namespace

RecordingFile::RecordingFile(std::string path, Access access)
    : path_(std::move(path)),
      lock_(::open(path_.c_str(), O_CLOEXEC | O_NONBLOCK | (access == Access::append ? O_RDWR | O_CREAT : O_RDONLY),
                   0666)),
      database_(nullptr, sqlite3_close) {
  if (!lock_) throw InputError(fmt::format("cannot open {}: {}", path_, system_message(errno)));
  if (access == Access::append && ::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format("another ibtop is recording to {}", path_), "choose another file");
  }
  check_header(access);

  // Writable even to read: after a crash, SQLite must undo the last, unfinished frame. Where the file is
  // write-protected it reads. "./" keeps a name such as ":memory:" from meaning anything to it.
  sqlite3* opened = nullptr;
  const int result =
      sqlite3_open_v2((path_.starts_with('/') ? path_ : "./" + path_).c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  database_.reset(opened);
  check(result);
  sqlite3_busy_timeout(opened, 30'000);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  query("SELECT count(*) FROM sqlite_schema").next();
  if (!check_header(access)) {
    run_script(fmt::format("PRAGMA application_id = {}; {} {}", kApplicationId, kTables, kAddedInVersion2));
    return;
  }
  if (Rows stored = query("PRAGMA user_version"); stored.next()) version_ = static_cast<int>(stored.number(0));
  if (access == Access::append && version_ < kRecordingVersion) run_script(kAddedInVersion2);
}

/// In one transaction, which also makes it a file of the newest version.
void RecordingFile::run_script(const std::string& sql) {
  const std::string script = fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT;", sql, kRecordingVersion);
  check(sqlite3_exec(database_.get(), script.c_str(), nullptr, nullptr, nullptr));
  version_ = kRecordingVersion;
}

bool RecordingFile::check_header(Access access) const {
  std::array<std::uint8_t, 100> header{};
  struct stat status {};
  const bool is_file = ::fstat(lock_.get(), &status) == 0 && S_ISREG(status.st_mode);
  if (is_file && status.st_size == 0 && access == Access::append) return false;
  if (!is_file || ::pread(lock_.get(), header.data(), header.size(), 0) < 0 ||
      mad::text_in(header) != "SQLite format 3" || mad::get(header, mad::bytes_at(68, 4)) != kApplicationId) {
    throw InputError(path_ + " is not a recording of ibtop", access == Access::append
                                                                 ? "it was left as it is; choose another file"
                                                                 : "'ibtop --record FILE' makes one");
  }
  if (const auto version = mad::get(header, mad::bytes_at(60, 4)); version > kRecordingVersion) {
    throw InputError(fmt::format("{} is a recording of version {}, and this program reads up to version {}", path_,
                                 version, kRecordingVersion),
                     "upgrade fabric-inspect");
  }
  return true;
}

void RecordingFile::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  const std::string cause = sqlite3_errmsg(database_.get());
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR) reject_as_damaged(cause);
  int error_number = sqlite3_system_errno(database_.get());
  // A commit that fails leaves its errno only with the file.
  if (error_number == 0) sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_LAST_ERRNO, &error_number);
  throw InputError(fmt::format("cannot use the recording {}: {}", path_,
                               result == SQLITE_IOERR && error_number != 0 ? system_message(error_number) : cause),
                   "the frames so far are still in it");
}

void RecordingFile::reject_as_damaged(std::string_view what) const {
  throw InputError(fmt::format("the recording {} is damaged: {}", path_, what));
}

RecordingFile::Rows::Rows(const RecordingFile& file, sqlite3_stmt* statement)
    : file_(file), statement_(statement, sqlite3_finalize) {}

bool RecordingFile::Rows::next() {
  const int result = sqlite3_step(statement_.get());
  file_.check(result);
  return result == SQLITE_ROW;
}

std::int64_t RecordingFile::Rows::number(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string_view RecordingFile::Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

RecordingFile::Rows RecordingFile::query(const char* sql, std::initializer_list<Value> values) const {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
  Rows rows(*this, statement);
  int place = 0;
  for (const Value& value : values) {
    ++place;
    if (const auto* number = std::get_if<std::int64_t>(&value)) check(sqlite3_bind_int64(statement, place, *number));
    if (const auto* bytes = std::get_if<std::string_view>(&value)) {
      check(sqlite3_bind_blob64(statement, place, bytes->data(), bytes->size(), SQLITE_STATIC));
    }
  }
  return rows;
}

std::int64_t RecordingFile::execute(const char* sql, std::initializer_list<Value> values) {
  query(sql, values).next();
  return sqlite3_last_insert_rowid(database_.get());
}

std::string compress_blob(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string blob(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), blob.data(), blob.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  blob.resize(size);
  return blob;
}

std::string RecordingFile::decompress(std::string_view blob, std::size_t most_bytes) const {
  const unsigned long long size = ZSTD_getFrameContentSize(blob.data(), blob.size());
  constexpr std::size_t best_ratio = ZSTD_BLOCKSIZE_MAX / 4;  // a block of one repeated byte
  if (size > std::min(most_bytes, blob.size() * best_ratio)) reject_as_damaged("a frame has an impossible size");
  std::string bytes(size, '\0');
  const std::size_t result = ZSTD_decompress(bytes.data(), bytes.size(), blob.data(), blob.size());
  if (ZSTD_isError(result) != 0) reject_as_damaged(ZSTD_getErrorName(result));
  return bytes;
}

}  // namespace fabric_inspect::recording
