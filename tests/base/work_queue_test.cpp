#include "base/work_queue.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <stdexcept>

namespace fabric_inspect::test {
namespace {

TEST(WorkQueue, DoesAllJobsInOrderOnAnotherThread) {
  std::vector<int> done;
  WorkQueue queue;
  for (int job = 0; job < 1000; ++job) {
    queue.add([&done, job, caller = std::this_thread::get_id()] {
      if (std::this_thread::get_id() != caller) done.push_back(job);
    });
  }
  queue.finish();
  std::vector<int> all(1000);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(done, all);
}

TEST(WorkQueue, ThrowsAFailureAtAFixedPointAndDoesNothingAfterIt) {
  int done = 0;
  WorkQueue queue;
  queue.add([] { throw std::runtime_error("bad part"); });
  for (std::size_t added = 1; added < WorkQueue::kMostUnfinished; ++added) queue.add([&] { ++done; });
  EXPECT_THROW(queue.add([&] { ++done; }), std::runtime_error);
  queue.finish();
  EXPECT_EQ(done, 0);
}

}  // namespace
}  // namespace fabric_inspect::test
