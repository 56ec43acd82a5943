#include <gmock/gmock.h>

#include <string>
#include <thread>

#include "base/callback.hpp"
#include "base/freezable_vector.hpp"
#include "base/list_pool.hpp"
#include "base/shared.hpp"
#include "base/zigzag.hpp"

namespace fabric_inspect {
namespace {

using testing::ElementsAre;

TEST(Shared, AnEditLeavesTheOtherCopiesAsTheyWere) {
  const Shared<std::string> first("leaf");
  Shared<std::string> second = first;
  EXPECT_EQ(&*first, &*second);
  second.edit() += "01";
  EXPECT_EQ(*first, "leaf");
  EXPECT_EQ(*second, "leaf01");
  const std::string* own = &*second;
  EXPECT_EQ(&second.edit(), own);
}

TEST(Shared, ComparesByValueAndNoneIsNotAnEmptyValue) {
  EXPECT_EQ(Shared(7), Shared(7));
  EXPECT_NE(Shared(7), Shared(8));
  EXPECT_EQ(Shared<int>(), Shared<int>());
  EXPECT_NE(Shared<int>(), Shared(0));
}

TEST(Shared, TheLastCopyOnAnyThreadFreesTheValue) {
  auto witness = std::make_shared<int>();
  {
    const Shared value(witness);
    const auto copy_often = [value] {
      for (int round = 0; round < 10'000; ++round) std::vector(3, value).clear();
    };
    const std::jthread one(copy_often), other(copy_often);
    EXPECT_EQ(witness.use_count(), 2);
  }
  EXPECT_EQ(witness.use_count(), 1);
}

TEST(FreezableVector, CopiesShareFrozenItemsUntilOneIsChanged) {
  FreezableVector<int> first(std::vector{1, 2});
  EXPECT_FALSE(FreezableVector(first).shares_with(first));
  first.freeze();
  FreezableVector<int> second = first;
  EXPECT_EQ(std::as_const(second)[1], 2);
  EXPECT_TRUE(second.shares_with(first));
  second[1] = 5;
  EXPECT_THAT(first.items(), ElementsAre(1, 2));
  EXPECT_THAT(second.items(), ElementsAre(1, 5));
}

TEST(Callback, CallsAndFreesSmallAndLargeFunctions) {
  const auto sum = std::make_shared<int>();
  {
    Callback<int> callback;
    callback.set([sum](int more) { *sum += more; });
    callback(1);
    callback.set([sum, large = std::array<int, 100>{10}](int more) { *sum += more * large[0]; });
    callback(2);
    EXPECT_EQ(sum.use_count(), 2);
  }
  EXPECT_EQ(*sum, 21);
  EXPECT_EQ(sum.use_count(), 1);
}

TEST(ListPool, GivesAnItemOutAgain) {
  ListPool<int> pool;
  std::list<int> one, other;
  const auto item = pool.append_to(one);
  *item = 7;
  pool.take_from(one, item);
  pool.append_to(other);
  pool.append_to(other);
  EXPECT_TRUE(one.empty());
  EXPECT_THAT(other, ElementsAre(7, 0));
}

TEST(Zigzag, KeepsSmallNumbersOfEitherSignSmall) {
  const auto minus = [](std::uint64_t number) { return 0 - number; };
  EXPECT_THAT((std::array{zigzag(0), zigzag(minus(1)), zigzag(1), zigzag(minus(2))}), ElementsAre(0, 1, 2, 3));
  for (const std::uint64_t number : {std::uint64_t{1} << 63, UINT64_MAX, UINT64_MAX / 2})
    EXPECT_EQ(unzigzag(zigzag(number)), number);
}

}  // namespace
}  // namespace fabric_inspect
