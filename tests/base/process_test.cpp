#include "base/process.hpp"

#include <gtest/gtest.h>

#include <cerrno>

namespace fabric_inspect {
namespace {

using namespace std::chrono_literals;

TEST(RunPrograms, KeepsEachProgramsStreamsAndExitCodeApart) {
  const auto results =
      run_programs({{"sh", "-c", "echo out; echo err >&2; exit 3"}, {"no-such-program-here"}, {"echo", "$HOME"}}, 30s);
  EXPECT_EQ(results[0].out, "out\n");
  EXPECT_EQ(results[0].err, "err\n");
  EXPECT_EQ(results[0].exit_code, 3);
  EXPECT_EQ(results[1].start_error, ENOENT);
  EXPECT_EQ(results[2].out, "$HOME\n");
}

TEST(RunPrograms, KillsOneThatHangs) { EXPECT_EQ(run_programs({{"sleep", "600"}}, 20ms)[0].exit_code, std::nullopt); }

}  // namespace
}  // namespace fabric_inspect
