// The seeds, and each input that once showed a fault, under any compiler.
#include <gmock/gmock.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"
#include "fuzz/fuzzers.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::fuzz {

void PrintTo(const Fuzzer& fuzzer, std::ostream* out) { *out << fuzzer.name; }

using KeptInputs = ::testing::TestWithParam<Fuzzer>;

TEST_P(KeptInputs, AreReadOrRefusedAsTheirNamesSay) {
  const std::filesystem::path folder = std::filesystem::path(FUZZ_INPUTS) / GetParam().name;
  ASSERT_FALSE(std::filesystem::is_empty(folder));
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    SCOPED_TRACE(file.string());
    const std::string input = read_file(file, kMebibyte);
    const std::string refusal = test::message_of<Error>([&] { GetParam().run(input); });
    EXPECT_EQ(!refusal.empty(), file.filename().string().starts_with("refused-")) << refusal;
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzzers, KeptInputs, ::testing::ValuesIn(kFuzzers));

}  // namespace fabric_inspect::fuzz
