// Opening small texts as the tools would, and saying in few words what came of them.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "model/fabric.hpp"
#include "source/saved_fabric.hpp"
#include "support/scratch.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::saved {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

inline Fabric open_text(std::string_view text) {
  const test::Scratch scratch;
  return source::read_saved_fabric(scratch.write("file", text));
}

inline Fabric open_folder(const NamedTexts& files) {
  const test::Scratch scratch;
  for (const auto& [name, text] : files) scratch.write(name, text);
  return source::read_saved_fabric(scratch.path());
}

inline std::string refusal_of(std::string_view text) {
  return test::message_of<InputError>([&] { open_text(text); });
}

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  EXPECT_THAT(result, ::testing::HasSubstr(std::string(from)));
  for (auto at = result.find(from); at != std::string::npos; at = result.find(from, at + to.size())) {
    result.replace(at, from.size(), to);
  }
  return result;
}

inline std::vector<std::string> links_of(const Fabric& fabric) {
  std::vector<std::string> links;
  // Only some forms have the panel's labels.
  const auto name = [&](PortRef end) { return fabric.node(end).label() + " port " + std::to_string(end.port); };
  for (const Link link : fabric.links()) {
    links.push_back(name(link.a) + " - " + name(link.b) + " " + to_string(fabric.reported_rate(link.a)));
  }
  return links;
}

inline std::vector<std::string> gaps_of(const Fabric& fabric) {
  std::vector<std::string> gaps;
  gaps.reserve(fabric.gaps.size());
  for (const Gap& gap : fabric.gaps) gaps.push_back(describe(fabric, gap));
  return gaps;
}

}  // namespace fabric_inspect::saved
