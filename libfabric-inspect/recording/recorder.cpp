#include "recording/recorder.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/clock.hpp"
#include "base/text.hpp"

namespace fabric_inspect::recording {

namespace {

constexpr std::chrono::seconds kWaitWorthTelling{1};
/// Well within the time that a tool has after SIGTERM.
constexpr std::chrono::seconds kWaitAtTheEnd{1};

}  // namespace

Recorder::Recorder(std::string path, RecorderOptions options)
    : path_(std::move(path)), options_(std::move(options)), encoder_(options_.keep) {
  if (!writer_.emplace(path_, options_.keep).file().has_locks()) {
    options_.log(
        fmt::format("the file system of {} has no locks, so nothing keeps a second recorder or sqlite3 out", path_));
  }
}

Recorder::~Recorder() {
  try {
    if (!has_failed_) finish();
  } catch (const std::exception& error) {
    options_.log(error.what());
  }
}

void Recorder::append(std::shared_ptr<const monitor::Sweep> sweep) {
  queued_bytes_ += queue_.emplace_back(encoder_.encode(std::move(sweep))).bytes;
  catch_up();
  if (queued_bytes_ > options_.queue_bytes) spill();
}

bool Recorder::try_main_file() {
  has_failed_ = true;
  if (!writer_ || writer_->file().has_moved()) {
    writer_.reset();
    writer_.emplace(path_, options_.keep);
    options_.log(fmt::format("{} was renamed or deleted; recording goes on in a new file of that name", path_));
  }
  const bool is_written = writer_->try_write(before_queue_, queue_);
  has_failed_ = false;
  return is_written;
}

void Recorder::catch_up() {
  if (queue_.empty()) return;
  if (try_main_file()) {
    if (std::exchange(has_told_of_wait_, false)) {
      options_.log(fmt::format("{} is free again, and has the {} that waited", path_, counted(queue_.size(), "frame")));
    }
    held_since_.reset();
    return forget_queue();
  }
  const Instant now = system_clock().now();
  if (!held_since_) held_since_ = now;
  if (now - *held_since_ < kWaitWorthTelling) return;
  waiting_ = queue_.size();
  if (std::exchange(has_told_of_wait_, true)) return;
  options_.log(fmt::format("another program holds {}; frames wait in memory, up to {} MiB, until it lets go", path_,
                           options_.queue_bytes >> 20));
}

bool Recorder::finish() {
  Clock& clock = system_clock();
  for (const Instant end = clock.now() + kWaitAtTheEnd; !queue_.empty() && clock.now() < end;) catch_up();
  if (!queue_.empty()) spill();
  return !has_lost_sweeps_;
}

void Recorder::spill() {
  const std::string path = path_ + ".spill";
  const std::string frames = counted(queue_.size(), "frame");
  std::string obstacle = "it is held too";
  try {
    if (!spill_writer_ || spill_writer_->file().has_moved()) spill_writer_.emplace(path, options_.keep);
    if (spill_writer_->try_write(before_queue_, queue_)) obstacle.clear();
  } catch (const InputError& error) {
    obstacle = error.what();
    spill_writer_.reset();
  }
  has_lost_sweeps_ |= !obstacle.empty();
  options_.log(
      obstacle.empty()
          ? fmt::format("another program still holds {}; {} went to {}, which --replay opens", path_, frames, path)
          : fmt::format("lost {}: another program still holds {}, and as for {}, {}", frames, path_, path, obstacle));
  forget_queue();
}

void Recorder::forget_queue() {
  before_queue_ = encoder_.last();
  queue_.clear();
  queued_bytes_ = 0;
  waiting_ = 0;
}

}  // namespace fabric_inspect::recording
