#include "capture/capture_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <fstream>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"

namespace fabric_inspect::capture {
namespace {

bool is_same_file(int descriptor, const std::string& path) {
  struct stat open {};
  struct stat named {};
  return ::fstat(descriptor, &open) == 0 && ::stat(path.c_str(), &named) == 0 && open.st_dev == named.st_dev &&
         open.st_ino == named.st_ino;
}

void check_place(const std::string& path) {
  check_replaceable(path);
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  // Answers would time out while a pipe's reader is slow.
  if (path == "-" || (exists && !S_ISREG(status.st_mode)) || is_same_file(STDOUT_FILENO, path) ||
      is_same_file(STDERR_FILENO, path)) {
    throw InputError("a capture needs a file of its own, and no pipe or device");
  }
  if (!exists || status.st_size == 0) return;
  std::string head(kFileHeader.size(), '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), static_cast<std::streamsize>(head.size()));
  if (head != kFileHeader) throw InputError(path + " exists, and is no capture", "name another file, or remove it");
}

}  // namespace

CaptureFile::CaptureFile(std::string path, std::uint64_t most_bytes) : path_(std::move(path)), most_bytes_(most_bytes) {
  check_place(path_);
}

std::uint32_t CaptureFile::begin_connection() {
  const std::lock_guard lock(mutex_);
  if (state_ == State::unopened) {
    check_place(path_);
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    // A file system without locks gives another error, and is no reason to go without a capture.
    if (file_ && ::flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw InputError("another program is capturing into " + path_, "name another file");
    if (!file_ || ::ftruncate(file_.get(), 0) != 0)
      throw InputError(fmt::format("cannot write {}: {}", path_, system_message(errno)));
    state_ = State::open;
    append({reinterpret_cast<const std::uint8_t*>(kFileHeader.data()), kFileHeader.size()});
  }
  return ++connections_;
}

void CaptureFile::add(const Packet& packet) {
  const std::lock_guard lock(mutex_);
  if (state_ != State::open) return;
  if (size_ + sizeof(Record) <= most_bytes_) return append(encode_record(packet));
  end(State::full, fmt::format("it has reached its limit of {} MiB, which --capture-limit raises",
                               with_commas(most_bytes_ / kMebibyte)));
}

void CaptureFile::append(mad::Bytes bytes) {
  for (mad::Bytes rest = bytes; !rest.empty();) {
    const ssize_t written = ::write(file_.get(), rest.data(), rest.size());
    if (written < 0 && errno != EINTR) {
      end(State::failed, "cannot write: " + system_message(errno));
      std::ignore = ::ftruncate(file_.get(), static_cast<off_t>(size_));
      return;
    }
    if (written > 0) rest = rest.subspan(written);
  }
  size_ += bytes.size();
}

void CaptureFile::end(State state, const std::string& why) {
  state_ = state;
  problem_ = fmt::format("the capture {} ends after {}: {}", path_, counted(size_ / sizeof(Record), "packet"), why);
}

void CaptureFile::finish() {
  const std::lock_guard lock(mutex_);
  if (state_ == State::unopened || state_ == State::failed) return;
  if (::fsync(file_.get()) != 0) {
    problem_ = fmt::format("the capture {} may not be whole: {}", path_, system_message(errno));
  } else if (!is_same_file(file_.get(), path_)) {
    problem_ = fmt::format("the capture is no longer at {}: it was moved, removed or replaced", path_);
  } else {
    return;
  }
  state_ = State::failed;
}

CaptureFile::State CaptureFile::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

std::optional<std::string> CaptureFile::take_problem() {
  const std::lock_guard lock(mutex_);
  return std::exchange(problem_, std::nullopt);
}

}  // namespace fabric_inspect::capture
