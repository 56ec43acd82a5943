#include "base/input_file.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "base/error.hpp"
#include "support/scratch.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect {

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Members = std::vector<std::pair<std::string, std::string>>;

std::string packed(const char* format, const char* filter, const Members& members) {
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_by_name(writer.get(), format);
  if (filter != nullptr) archive_write_add_filter_by_name(writer.get(), filter);
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  std::string bytes(kMebibyte, '\0');
  std::size_t size = 0;
  archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &size);
  for (const auto& [name, text] : members) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(text));
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), text.data(), text.size());
  }
  archive_write_close(writer.get());
  return bytes.substr(0, size);
}

std::vector<std::string> files_at(const std::string& path, std::size_t limit = kMebibyte) {
  std::vector<std::string> files;
  for_each_input_file(path, [&](InputFile& file) {
    files.push_back(fmt::format("{}|{}|{}", file.folder(), file.base_name(), file.read_all(limit)));
  });
  return files;
}

std::vector<std::string> files_in(std::string_view bytes, std::size_t limit = kMebibyte) {
  const test::Scratch scratch;
  return files_at(scratch.write("input", bytes), limit);
}

TEST(InputFile, IsUnpackedByItsContent) {
  EXPECT_THAT(files_in(""), ElementsAre("||"));
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd"}) {
    const std::string compressed = packed("raw", filter, {{"x", "\xEF\xBB\xBFtext"}});
    EXPECT_THAT(files_in(compressed), ElementsAre("||text")) << filter;
    const Members members{{"./run/a", "one"}, {"empty", ""}, {"/b.z", compressed}};
    EXPECT_THAT(files_in(packed("pax", filter, members)), ElementsAre("run/|a|one", "|empty|", "|b.z|text")) << filter;
    EXPECT_THAT(files_in(packed("zip", nullptr, members)), ElementsAre("run/|a|one", "|empty|", "|b.z|text")) << filter;
  }
}

TEST(InputFile, ComesFromAFolderTopFirst) {
  const test::Scratch scratch;
  scratch.write("a/deep", "2");
  scratch.write("z", packed("raw", "gzip", {{"x", "1"}}));
  EXPECT_THAT(files_at(scratch.path()), ElementsAre("|z|1", "a/|deep|2"));
}

TEST(InputFile, IsRefusedWhereItIsCutShortOrTooLarge) {
  std::string text;
  for (unsigned line = 0; text.size() < kMebibyte / 2; ++line) text += std::to_string(line * 7919) + "\n";
  for (const char* filter : {"gzip", "xz", "zstd"}) {
    for (const char* format : {"raw", "pax"}) {
      const std::string bytes = packed(format, filter, {{"x", text}});
      EXPECT_THAT(test::message_of<InputError>([&] { files_in(bytes.substr(0, bytes.size() / 2)); }),
                  HasSubstr("cannot unpack"))
          << filter;
      EXPECT_EQ(files_in(bytes, text.size()).size(), 1U);
      EXPECT_THAT(test::message_of<InputError>([&] { files_in(bytes, text.size() - 1); }),
                  HasSubstr("larger than the limit"));
    }
  }
}

TEST(InputFile, GivesTheLinesThatTheWholeTextHas) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (unsigned line = 0; text.size() < kMebibyte; ++line)
      text += std::string(line % 3 == 0 ? 1 : line % 977 + 1, 'x') + end;
    text += "last";
    std::vector<std::size_t> expected, sizes;
    for_each_line(text, [&](std::string_view line, std::size_t) { expected.push_back(line.size()); });
    std::string_view rest = text;
    InputFile file({}, [&](std::span<char> into) {
      const std::size_t size = rest.copy(into.data(), std::min<std::size_t>(into.size(), 5000));
      rest.remove_prefix(size);
      return size;
    });
    file.for_each_line([&](std::string_view line, std::size_t number) {
      sizes.push_back(line.size());
      EXPECT_EQ(number, sizes.size());
      EXPECT_EQ(file.is_at_unended_line(), line == "last");
    });
    EXPECT_EQ(sizes, expected);
  }
}

TEST(InputFile, RefusesAnEndlessLine) {
  InputFile file({.name = "it"}, [](std::span<char> into) {
    std::ranges::fill(into, 'x');
    return into.size();
  });
  EXPECT_EQ(test::message_of<InputError>([&] { file.for_each_line([](std::string_view, std::size_t) {}); }),
            "it has a line that is past the limit of 1 MiB");
}

}  // namespace

}  // namespace fabric_inspect
