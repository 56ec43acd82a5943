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

std::atomic<int> stop_signal = 0;
std::atomic<unsigned> grace_seconds = 0;

void request_stop(int number) {
  if (stop_signal.exchange(number) == 0) ::alarm(grace_seconds);
}

void end_by_stop_signal(int) {
  std::signal(stop_signal, SIG_DFL);
  std::raise(stop_signal);
}

}  // namespace

void catch_stop_signals(std::chrono::seconds grace) {
  grace_seconds = static_cast<unsigned>(grace.count());
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) {
    if (std::signal(number, request_stop) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGALRM, end_by_stop_signal);
  std::signal(SIGPIPE, SIG_IGN);
  // A file that reaches its size limit is then an error with a message.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_stop_requested() { return stop_signal != 0; }

bool flush_to_reader(std::ostream& out) {
  if (out.flush()) return true;
  if (errno != EPIPE) throw InputError("cannot write to standard output: " + system_message(errno));
  // What is still in the buffer must not fail again on the way out.
  ::dup2(Descriptor(::open("/dev/null", O_WRONLY | O_CLOEXEC)).get(), STDOUT_FILENO);
  out.clear();
  return false;
}

}  // namespace fabric_inspect::cli
