#include "base/interned.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace fabric_inspect {
namespace {

TEST(Interned, SharesEqualValues) {
  const Interned<int> first = 7, other = 8;
  Interned<int> second = 6;
  second.change([](int& value) { ++value; });
  EXPECT_EQ(&*first, &*second);
  EXPECT_NE(first, other);
}

TEST(Interned, KeepsAChangeFromThoseWhoShareTheValue) {
  const Interned<int> first = 7;
  Interned<int> edited = 7, changed = 7;
  edited.edit() = 8;
  changed.change([](int& value) { value = 9; });
  EXPECT_EQ(*first, 7);
  EXPECT_EQ(*Interned<int>(7), 7);
  EXPECT_EQ(*edited, 8);
  EXPECT_EQ(*changed, 9);
}

TEST(Interned, ComparesByValueAndOutlastsItsThread) {
  Interned<int> of_another_thread;
  EXPECT_EQ(of_another_thread, Interned<int>(0));
  std::thread([&] { of_another_thread = 7; }).join();
  EXPECT_EQ(of_another_thread, Interned<int>(7));
}

}  // namespace
}  // namespace fabric_inspect
