#include "common/capture_option.hpp"

#include <csignal>

#include "capture/capture_file.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {
namespace {

std::optional<std::uint64_t> capture_limit;
std::shared_ptr<capture::CaptureFile> capture_file;

}  // namespace

Option add_capture_options(Command& command, source::SourceOptions& into, const std::string& heading) {
  const Parser path = [&into](const std::string& given) {
    into.capture = capture_file =
        std::make_shared<capture::CaptureFile>(given, capture_limit.value_or(capture::CaptureFile::kUsualLimit));
    // A file that reaches the process's limit on size is then an error with a message.
    std::signal(SIGXFSZ, SIG_IGN);
  };
  // Parsers run in the order in which their options were added.
  Option limit = command.option("--capture-limit", "SIZE", file_size(capture_limit), "Its most (256M)").group("");
  const Option file = command.option("--capture", "FILE", path, "Keep every MAD as pcap, without keys").group(heading);
  limit.needs(file);
  return file;
}

void warn_if_capture_ended() {
  if (const auto problem = capture_file ? capture_file->take_problem() : std::nullopt) warn(*problem);
}

Exit finish_capture(Exit exit) {
  using State = capture::CaptureFile::State;
  if (!capture_file) return exit;
  capture_file->finish();
  warn_if_capture_ended();
  if (capture_file->state() == State::unopened && exit != Exit::bad_input)
    warn("no MAD was sent, so the capture " + capture_file->path() + " was not written");
  return capture_file->state() == State::failed && exit == Exit::clean ? Exit::partial : exit;
}

}  // namespace fabric_inspect::cli
