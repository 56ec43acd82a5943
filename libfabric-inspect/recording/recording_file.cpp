#include "recording/recording_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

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

/// SQLite locks the 512 bytes from 1 GiB on, in a page that it never writes.
constexpr off_t kWritersLockByte = 0x4000'0000 + 512;
constexpr int kTimeoutMs = 30'000;

/// Holds off Ctrl-Z, which would stop a reader with the lock in its hands.
class SuspendGuard {
 public:
  SuspendGuard() {
    sigset_t suspend;
    ::sigemptyset(&suspend);
    ::sigaddset(&suspend, SIGTSTP);
    ::pthread_sigmask(SIG_BLOCK, &suspend, &before_);
  }
  SuspendGuard(const SuspendGuard&) = delete;
  SuspendGuard& operator=(const SuspendGuard&) = delete;
  ~SuspendGuard() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// The errno value, or 0. It is no flock(), which NFS and Lustre turn into a lock on every byte, SQLite's included.
int control_writers_lock(const Descriptor& file, int command) {
  struct flock byte {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = kWritersLockByte, .l_len = 1
  };
  return ::fcntl(file.get(), command, &byte) == 0 ? 0 : errno;
}

bool means_no_locks(int error) { return error == ENOSYS || error == ENOLCK || error == EOPNOTSUPP; }
bool means_damage(int result) { return result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR; }

/// "./" keeps a name such as ":memory:" from meaning anything to SQLite.
std::string plain_file_name(const std::string& path) { return path.starts_with('/') ? path : "./" + path; }

std::uint64_t bytes_short_of_header(const Descriptor& file) {
  std::array<std::uint8_t, 100> header{};
  struct stat status {};
  if (::pread(file.get(), header.data(), header.size(), 0) < 0 || ::fstat(file.get(), &status) != 0) return 0;
  const std::uint64_t page = mad::get(header, mad::bytes_at(16, 2));
  const std::uint64_t whole = (page == 1 ? 65536 : page) * mad::get(header, mad::bytes_at(28, 4));
  return whole - std::min<std::uint64_t>(whole, status.st_size);
}

}  // namespace

RecordingFile::RecordingFile(std::string path, Access access)
    : path_(std::move(path)),
      access_(access),
      lock_(::open(path_.c_str(), O_CLOEXEC | O_NONBLOCK | (access == Access::append ? O_RDWR | O_CREAT : O_RDONLY),
                   0666)),
      database_(nullptr, sqlite3_close) {
  if (!lock_) throw InputError(fmt::format("cannot open {}: {}", path_, system_message(errno)));
  if (access == Access::append) take_writers_lock();
  check_header();
  if (access == Access::read) {
    open_to_read();
  } else {
    open_database(plain_file_name(path_), SQLITE_OPEN_READWRITE, has_locks_ ? nullptr : "unix-none");
    query("SELECT count(*) FROM sqlite_schema");
  }
  if (!check_header()) {
    run_script(fmt::format("PRAGMA application_id = {}; {} {}", kApplicationId, kTables, kAddedInVersion2));
    return;
  }
  version_ = static_cast<int>(query("PRAGMA user_version").at(0).number(0));
  if (access == Access::read) return;
  if (bytes_short_of_header(lock_) > 0) reject_as_damaged("its end is missing");
  if (version_ < kRecordingVersion) run_script(kAddedInVersion2);
}

void RecordingFile::take_writers_lock() {
  const int error = control_writers_lock(lock_, F_OFD_SETLK);
  if (error == EAGAIN || error == EACCES) {
    throw InputError(fmt::format("another ibtop is recording to {}", path_), "choose another file");
  }
  has_locks_ = !means_no_locks(error);
}

void RecordingFile::open_to_read() {
  has_locks_ = !means_no_locks(control_writers_lock(lock_, F_OFD_GETLK));
  if (has_locks_) {
    // Whoever may write undoes the unfinished frame of a recorder that died. Later that would be wrong: once the file
    // is renamed, the journal under its old name is another file's.
    open_database(plain_file_name(path_), SQLITE_OPEN_READWRITE);
    Rows unused;
    run("PRAGMA user_version", {}, unused);
    open_database(plain_file_name(path_), SQLITE_OPEN_READONLY);
  } else {
    open_as_it_is();
  }
  const SuspendGuard guard;
  query("BEGIN");
  query("SELECT count(*) FROM sqlite_schema");
  missing_bytes_ = bytes_short_of_header(lock_);
  if (sqlite3_get_autocommit(database_.get()) == 0) query("COMMIT");
}

void RecordingFile::open_database(const std::string& name, int flags, const char* vfs) const {
  database_.reset();
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(name.c_str(), &opened, flags, vfs);
  database_.reset(opened);
  check(result);
  sqlite3_busy_timeout(opened, kTimeoutMs);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  // Only with this does SQLite read a file that is shorter than its header says.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_WRITABLE_SCHEMA, int{access_ == Access::read}, nullptr);
}

/// Without locks, and without a look at the journal. The blobs' checksums tell what is whole.
void RecordingFile::open_as_it_is() const {
  open_database(fmt::format("file:/proc/self/fd/{}?immutable=1", lock_.get()), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
}

bool RecordingFile::has_moved() const {
  struct stat opened {
  }, named{};
  if (::fstat(lock_.get(), &opened) != 0 || ::stat(path_.c_str(), &named) != 0) return true;
  return opened.st_ino != named.st_ino || opened.st_dev != named.st_dev;
}

/// In one transaction, which also makes it a file of the newest version.
void RecordingFile::run_script(const std::string& sql) {
  const std::string script = fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT;", sql, kRecordingVersion);
  check(sqlite3_exec(database_.get(), script.c_str(), nullptr, nullptr, nullptr));
  version_ = kRecordingVersion;
}

bool RecordingFile::check_header() const {
  std::array<std::uint8_t, 100> header{};
  struct stat status {};
  const bool is_file = ::fstat(lock_.get(), &status) == 0 && S_ISREG(status.st_mode);
  if (is_file && status.st_size == 0 && access_ == Access::append) return false;
  if (!is_file || ::pread(lock_.get(), header.data(), header.size(), 0) < 0 ||
      mad::text_in(header) != "SQLite format 3" || mad::get(header, mad::bytes_at(68, 4)) != kApplicationId) {
    throw InputError(path_ + " is not a recording of ibtop", access_ == Access::append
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
  if (means_damage(result)) reject_as_damaged(cause);
  int error_number = sqlite3_system_errno(database_.get());
  // A commit that fails leaves its errno only with the file.
  if (error_number == 0) sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_LAST_ERRNO, &error_number);
  throw InputError(fmt::format("cannot use the recording {}: {}", path_,
                               result == SQLITE_IOERR && error_number != 0 ? system_message(error_number) : cause),
                   "the frames so far are still in it");
}

void RecordingFile::reject_as_damaged(std::string_view what) const {
  throw Damaged(fmt::format("the recording {} is damaged: {}", path_, what),
                access_ == Access::append ? "--replay shows what is left of it; record to another file" : "");
}

std::int64_t RecordingFile::Row::number(std::size_t column) const {
  const auto* value = std::get_if<std::int64_t>(&cells.at(column));
  return value != nullptr ? *value : 0;
}

std::string_view RecordingFile::Row::bytes(std::size_t column) const {
  const auto* value = std::get_if<std::string>(&cells.at(column));
  return value != nullptr ? *value : std::string_view();
}

int RecordingFile::run(const char* sql, std::initializer_list<Value> values, Rows& rows) const {
  const SuspendGuard guard;
  rows.clear();
  sqlite3_stmt* statement = nullptr;
  int result = sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  int place = 0;
  for (const Value& value : values) {
    if (result != SQLITE_OK) break;
    ++place;
    if (const auto* number = std::get_if<std::int64_t>(&value)) result = sqlite3_bind_int64(statement, place, *number);
    if (const auto* bytes = std::get_if<std::string_view>(&value)) {
      result = sqlite3_bind_blob64(statement, place, bytes->data(), bytes->size(), SQLITE_STATIC);
    }
  }
  if (result != SQLITE_OK) return result;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      if (sqlite3_column_type(statement, column) == SQLITE_INTEGER) {
        row.cells.emplace_back(std::int64_t{sqlite3_column_int64(statement, column)});
        continue;
      }
      const auto* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
      row.cells.emplace_back(std::string(std::string_view(data, sqlite3_column_bytes(statement, column))));
    }
  }
  return result;
}

int RecordingFile::run_and_recover(const char* sql, std::initializer_list<Value> values, Rows& rows) const {
  const int result = run(sql, values, rows);
  const bool meets_journal = result == SQLITE_READONLY || result == SQLITE_CANTOPEN;
  // Without locks, what SQLite remembers of a file that has grown since looks like damage.
  const bool may_be_stale = result == SQLITE_CORRUPT && (!has_locks_ || has_unfinished_write_);
  if (access_ == Access::append || !(meets_journal || may_be_stale)) return result;
  has_unfinished_write_ |= meets_journal;
  open_as_it_is();
  return run(sql, values, rows);
}

RecordingFile::Rows RecordingFile::query(const char* sql, std::initializer_list<Value> values) const {
  Rows rows;
  check(run_and_recover(sql, values, rows));
  return rows;
}

bool RecordingFile::query_up_to_damage(const char* sql, std::initializer_list<Value> values, Rows& rows) const {
  const int result = run_and_recover(sql, values, rows);
  if (result == SQLITE_CORRUPT) return false;
  check(result);
  return true;
}

std::int64_t RecordingFile::execute(const char* sql, std::initializer_list<Value> values) {
  query(sql, values);
  return sqlite3_last_insert_rowid(database_.get());
}

bool RecordingFile::try_begin() {
  // Long enough for a replay to read a frame, and too short to make the monitor skip a sweep.
  constexpr int briefly_ms = 8;
  sqlite3_busy_timeout(database_.get(), briefly_ms);
  Rows unused;
  const int result = run("BEGIN EXCLUSIVE", {}, unused);
  sqlite3_busy_timeout(database_.get(), kTimeoutMs);
  if (result == SQLITE_BUSY) return false;
  check(result);
  return true;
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
