#include "rtt/payload.hpp"

#include <gmock/gmock.h>

#include "rtt/sizes.hpp"
#include "support/thrown.hpp"
#include "verbs/failure.hpp"

namespace fabric_inspect::rtt {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Payload, HasNoByteOfAnUntouchedBufferAndDiffersByTest) {
  std::vector<std::uint8_t> first(10'000);
  std::vector<std::uint8_t> second(10'000);
  fill_payload(first, 1);
  fill_payload(second, 2);
  EXPECT_THAT(first, ::testing::Each(::testing::Ne(0)));
  EXPECT_NE(first, second);
}

TEST(Payload, CheckNamesTheFirstWrongByte) {
  const std::vector<std::uint8_t> sent{1, 2, 3, 4};
  const std::vector<std::uint8_t> returned{1, 2, 0x83, 0};
  EXPECT_NO_THROW(check_payload(sent, sent));
  EXPECT_THAT(test::message_of<verbs::Failure>([&] { check_payload(sent, returned); }),
              HasSubstr("byte 2 of 4 left as 0x03 and came back as 0x83"));
}

TEST(Sizes, AreReadAsPeopleTypeThem) {
  for (const char* text : {"4096", "4K", "4k", "4KB", "4 KiB", " 4096 bytes "}) EXPECT_EQ(parse_size(text), 4096U);
  EXPECT_EQ(parse_size("1G"), 1U << 30);
  EXPECT_THAT(parse_sizes("1K, 8,8"), ElementsAre(8, 1024));
  EXPECT_THAT(parse_sizes("8-100"), ElementsAre(8, 16, 32, 64, 100));
  EXPECT_THAT(parse_sizes("256M:1G"), ElementsAre(1 << 28, 1 << 29, 1 << 30));
  EXPECT_THAT(parse_sizes("64,128,256"), ElementsAre(64, 128, 256));
  EXPECT_EQ(parse_sizes("ALL").size(), 23U);
}

TEST(Sizes, ThatMakeNoSenseAreRefused) {
  const auto refusal = [](const char* text) { return test::message_of<InputError>([&] { parse_sizes(text); }); };
  for (const char* text : {"0", "-8", "8-", "1.5K", "2G", "4294967297", "8X"}) {
    EXPECT_THAT(refusal(text), HasSubstr("not a size")) << text;
  }
  for (const char* text : {"1,024", "4,096", "65,536", "8,192", "1,048,576", "262,144"}) {
    EXPECT_THAT(refusal(text), HasSubstr("ambiguous")) << text;
  }
  EXPECT_THAT(refusal("1M-8"), HasSubstr("backwards"));
  EXPECT_THAT(refusal(","), HasSubstr("no size"));
}

}  // namespace fabric_inspect::rtt
