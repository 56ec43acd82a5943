#include <gmock/gmock.h>

#include "base/error.hpp"
#include "metrics/counter_series.hpp"
#include "metrics/exposition.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::metrics {
namespace {

std::vector<std::string_view> chosen(std::string_view list) {
  std::vector<std::string_view> names;
  for (const CounterSeries& series : parse_counter_choice(list)) names.push_back(series.name);
  return names;
}

TEST(Exposition, EscapesLabelsAndLeavesOutFamiliesWithoutSeries) {
  std::string text;
  Exposition out([&](std::string_view piece) { text += piece; });
  out.gauge("empty", "Nothing.");
  out.counter("things_total", "Things.").count(Labels("a", "\"} 1\n\\").add("b", "é"), UINT64_MAX);
  out.measure({}, 1.25e10);
  out.flush();
  EXPECT_EQ(text, R"(# HELP things_total Things.
# TYPE things_total counter
things_total{a="\"} 1\n\\",b="é"} 18446744073709551615
things_total 1.25e+10
)");
}

TEST(CounterChoice, TakesACounterByAnyOfItsNames) {
  for (const char* name : {"symbol_error", "symbol_error_total", "infiniband_hca_port_symbol_error_total",
                           "SymbolErrorCounter", "symbol_errors", " Symbol_Error, "}) {
    EXPECT_THAT(chosen(name), testing::ElementsAre("symbol_error")) << name;
  }
}

TEST(CounterChoice, JoinsGroupsAndNamesWithoutRepeats) {
  EXPECT_THAT(chosen("wait,data PortXmitData,wait"),
              testing::ElementsAre("transmit_data_bytes", "receive_data_bytes", "transmit_wait"));
  EXPECT_EQ(chosen("all").size(), 30U);
  EXPECT_EQ(chosen("default").size(), 24U);
  EXPECT_THAT(chosen("none"), testing::IsEmpty());
}

TEST(CounterChoice, NamesWhatItDoesNotKnow) {
  EXPECT_THAT(test::message_of<InputError>([] { chosen("data,symbol"); }), testing::HasSubstr("no counter 'symbol'"));
  EXPECT_THAT(test::message_of<InputError>([] { chosen(" ,"); }), testing::HasSubstr("no counter is named"));
}

}  // namespace
}  // namespace fabric_inspect::metrics
