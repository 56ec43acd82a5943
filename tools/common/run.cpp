#include "common/run.hpp"

#include <cerrno>
#include <iostream>
#include <new>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "common/capture_option.hpp"

namespace fabric_inspect::cli {
namespace {

std::string_view running_tool = "fabric-inspect";

Exit run_and_report(const std::function<Exit()>& body) {
  try {
    const Exit exit = body();
    if (!std::cout.flush()) throw InputError("cannot write to standard output: " + system_message(errno));
    return exit;
  } catch (const InputError& error) {
    warn(error.what());
    return Exit::bad_input;
  } catch (const std::bad_alloc&) {
    warn("out of memory");
    return Exit::cannot_inspect;
  } catch (const std::exception& error) {
    warn(error.what());
    return Exit::cannot_inspect;
  }
}

}  // namespace

int run(std::string_view tool, const std::function<Exit()>& body) {
  running_tool = tool;
  std::ios::sync_with_stdio(false);
  return static_cast<int>(finish_capture(run_and_report(body)));
}

void warn(std::string_view message) {
  // Messages quote arguments and files, which can hold anything.
  std::cerr << std::string(running_tool) + ": " + printable(message) + "\n";
}

}  // namespace fabric_inspect::cli
