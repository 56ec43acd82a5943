#include "common/stop_signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ostream>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/file.hpp"

namespace fabric_inspect::cli {
namespace {

std::atomic<bool> stop_was_requested = false;

void request_stop(int) {
  if (!stop_was_requested.exchange(true)) ::alarm(5);
}

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) {
    if (std::signal(number, request_stop) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);
  // A file that reaches its size limit is then an error with a message.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_stop_requested() { return stop_was_requested; }

bool flush_to_reader(std::ostream& out) {
  if (out.flush()) return true;
  if (errno != EPIPE) throw InputError("cannot write to standard output: " + system_message(errno));
  // What is still in the buffer must not fail again on the way out.
  ::dup2(Descriptor(::open("/dev/null", O_WRONLY | O_CLOEXEC)).get(), STDOUT_FILENO);
  out.clear();
  return false;
}

}  // namespace fabric_inspect::cli
