// What libFuzzer calls. One program holds every fuzzer, and the variable FUZZER chooses.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "base/error.hpp"
#include "fuzz/fuzzers.hpp"

namespace fabric_inspect::fuzz {
namespace {

Fuzzer chosen_fuzzer() {
  const char* name = std::getenv("FUZZER");
  const auto found = std::ranges::find(kFuzzers, name != nullptr ? name : "", &Fuzzer::name);
  if (found == kFuzzers.end()) throw std::invalid_argument("FUZZER must name a folder of tests/fuzz/inputs");
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const Fuzzer fuzzer = chosen_fuzzer();
  try {
    fuzzer.run({reinterpret_cast<const char*>(bytes), size});
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}

}  // namespace fabric_inspect::fuzz
