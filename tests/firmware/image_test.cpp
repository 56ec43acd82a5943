// What mstflint can judge is compared with it in tests/e2e/test_ibfw_image.py. Here are the forms that it cannot.
#include <gmock/gmock.h>

#include "firmware/image/image_bytes.hpp"
#include "firmware/image/image_reader.hpp"
#include "support/property.hpp"

namespace fabric_inspect::firmware {
namespace {

using namespace std::string_literals;

std::string dwords(std::initializer_list<std::size_t> values) {
  std::string bytes;
  for (const std::size_t value : values) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(value >> shift);
  }
  return bytes;
}

std::string sealed(const std::string& bytes) { return bytes + dwords({software_crc(bytes)}); }
void lay(std::string& bytes, std::size_t at, const std::string& part) { bytes.replace(at, part.size(), part); }
std::string boot_block() { return sealed(dwords({0, 4, 0, 0, 0, 0, 0})); }
std::string stored_psid() { return "MT_1010210021\0\0\0"s; }

/// With what real ones have: a second boot block, a section that is sized in bytes, and blank GUIDs.
std::string fs2_image(std::size_t after_guids = 0xFF000000) {
  std::string image = "MTFW" + dwords({0x8CDFD000, 0xDEAD9270, 0x4154BEEF});
  image.resize(0x38);
  image += boot_block() + boot_block();
  image += sealed(dwords({4, 5, 0, image.size() + 28, 1, 2}));
  const std::string tags = dwords({0x01000008, 9 << 16, 2 << 16 | 8000, 0x04000010}) + stored_psid() +
                           dwords({0x0A000008, 0x10245, 0x20245, 0x0B000000, 0xFF000000});
  image += sealed(dwords({10, tags.size() / 4, 0, image.size() + 20 + tags.size()}) + tags);
  return image + dwords({6, 2, 0, after_guids, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFF});
}

std::string table_of(const std::string& name, std::size_t at,
                     const std::vector<std::pair<unsigned, std::string>>& all) {
  std::string table = sealed(name + dwords({0x04081516, 0x2342CAFA, 0xBACAFE00, 0, 0, 0})), sections;
  for (const auto& [type, body] : all) {
    const std::size_t address = at + 32 * (all.size() + 2) + sections.size();
    table += sealed(dwords({type << 24 | body.size(), 0, 0, 0, 0, address, software_crc(body)}));
    sections += body;
  }
  return table + std::string(32, '\xFF') + sections;
}

/// FS4 or FS5, with a spare DEV_INFO, and pointers with software CRCs as Quantum-3 has them.
std::string table_image(char format, std::size_t size = 0x2000, char dtoc_divisor = 0) {
  std::string info(0x400, '\0');
  lay(info, 0, dwords({3 << 16, 35 << 16, 2014 << 16 | 3030}));
  lay(info, 0x24, stored_psid());
  lay(info, 0x118, dwords({0x25B, 0, 0, 0, 0, 0x1000}));
  info[0x112] = dtoc_divisor;

  std::string image(size, '\xFF');
  lay(image, 0, "MTFW" + dwords({0xABCDEF00, 0xFADE1234, 0x5678DEAD}) + format);
  for (const auto& [at, address] : {std::pair{0x20, 0x140U}, {0x28, 0x160}, {0x30, 0x100}, {0x68, 0x1C0}}) {
    lay(image, at, sealed(dwords({address})));
  }
  lay(image, 0x100, sealed(std::string(0x3C, '\0')) + boot_block() + table_of("ITOC", 0x160, {{0x10, info}}));
  lay(image, 0x1000, table_of("DTOC", 0x1000, {{0xE0, stored_psid()}, {0xE1, "mDevInfo"}, {0xE1, "none"}}));
  return image;
}

TEST(ImageCrc, MatchesTheKnownValues) {
  EXPECT_EQ(software_crc(dwords({0})), 0x0009);
  EXPECT_EQ(software_crc("123456789"), 0x9EF2);
  EXPECT_EQ(software_crc("6789", software_crc("12345")), 0x9EF2);
  EXPECT_EQ(software_crc(dwords({0x49544F43, 0x04081516, 0x2342CAFA, 0xBACAFE00, 0, 0, 0})), 0x9D5F);
  EXPECT_EQ(hardware_crc("123456789"), 0xF09D);
}

TEST(Fs2Image, IsReadWithTheOdditiesOfRealOnes) {
  const FirmwareImage image = read_bare_image(fs2_image());
  EXPECT_EQ(image.detail, "");
  EXPECT_EQ(image.version, (FirmwareVersion{9, 2, 8000}));
  EXPECT_EQ(image.model(), "SwitchX");
  EXPECT_THAT(image.chips, testing::ElementsAre(Chip{0x245, 1}, Chip{0x245, 2}));
}

TEST(Fs2Image, MayNotRunInACircle) {
  EXPECT_EQ(read_bare_image(fs2_image(0x78)).detail, "it has sections that run in a circle");
}

TEST(Fs4Image, IsEncryptedOnlyWhereNoTraceOfTheItocIsLeft) {
  std::string bytes = table_image(1);
  EXPECT_EQ(read_bare_image(bytes).integrity(), Integrity::ok);
  lay(bytes, 0x160, "????");
  EXPECT_EQ(read_bare_image(bytes).cause, ImageCause::bad_checksum);
  lay(bytes, 0x160, std::string(0x60, '?'));
  EXPECT_EQ(read_bare_image(bytes).cause, ImageCause::encrypted);
  EXPECT_EQ(read_bare_image(bytes).psid, "MT_1010210021");
  EXPECT_EQ(read_bare_image(bytes.substr(0, 0x1800)).cause, ImageCause::truncated);
}

TEST(Fs4Image, MayHaveItsDtocEarlyOrNone) {
  const auto encrypted = [](std::string bytes) { return bytes.replace(0x160, 0x60, 0x60, '?'); };
  EXPECT_FALSE(read_bare_image(table_image(1)).needs_new_mstflint);
  // A plain image without one ends with its last section, and an encrypted one at its size to burn.
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::optional<ImageCause>>>{
           {table_image(1, 0x4000, 1), {}},
           {table_image(1, 0x8000, 2), {}},
           {table_image(1).substr(0, 0x5C0), {}},
           {encrypted(table_image(1, 0x4000, 1)), ImageCause::encrypted},
           {encrypted(table_image(1)).substr(0, 0x1000), ImageCause::encrypted}}) {
    const FirmwareImage image = read_bare_image(bytes);
    EXPECT_EQ(image.cause, cause) << image.detail;
    EXPECT_TRUE(image.needs_new_mstflint);
    EXPECT_EQ(read_bare_image(bytes.substr(0, bytes.size() - 4)).cause, ImageCause::truncated);
  }
  EXPECT_EQ(read_bare_image(table_image(1).substr(0, 0x1000)).cause, ImageCause::truncated);
}

TEST(Fs5Image, IsUncheckedInEachOfItsShapes) {
  const std::string signature = "NVDA" + std::string(0x1FFC, '\0');
  for (const std::string& bytes :
       {table_image(2), table_image(2) + signature, table_image(2).substr(0, 0x1000), table_image(2, 0x4000, 1)}) {
    const FirmwareImage image = read_bare_image(bytes);
    EXPECT_EQ(image.cause, ImageCause::format_not_checked) << image.detail;
    EXPECT_EQ(image.version, (FirmwareVersion{35, 2014, 3030}));
    EXPECT_EQ(image.model(), "Quantum-3");
  }
  EXPECT_EQ(read_bare_image(table_image(2).substr(0, 0x1800)).cause, ImageCause::truncated);
  EXPECT_EQ(read_bare_image(table_image(3)).detail, "the header names a format that this version does not know");
}

/// Two boards, with a block that is too large to unpack.
std::string mfa2_index() {
  std::string bytes = "MLNX.MFA2.XZ.00!" + dwords({0x00010004, 0, 0x0002001C, 2 << 16 | 2, 0, 4, 1, 0, 0, 0});
  for (const std::size_t index : {1, 0}) {
    bytes += dwords({0x00010004, 2 << 16, 0x00030000, 0x002A0003}) + (index == 1 ? "ONE\0"s : "TWO\0"s) +
             dwords({0x00220004, index});
  }
  for (const std::size_t major : {27, 20}) {
    bytes += dwords({0x00010004, 1 << 16, 0x00040010, 0, 0, 0, 8, 0x0021000C, major << 24 | 39 << 16 | 1002, 0, 0});
  }
  return bytes;
}

TEST(Mfa2Archive, GivesNoVersionThatItsIndexCannotHold) {
  const auto images = read_images(mfa2_index());
  ASSERT_EQ(images.size(), 2U);
  EXPECT_EQ(images[0].psid, "ONE");
  EXPECT_EQ(images[0].version, (FirmwareVersion{20, 39, 1002}));
  EXPECT_EQ(images[1].version, std::nullopt);
  EXPECT_EQ(images[1].integrity(), Integrity::unchecked);
}

TEST(Images, AreDamagedWhereverTheyAreCut) {
  for (const std::string& whole : {fs2_image(), table_image(1), mfa2_index()}) {
    for (std::size_t size = kMagicSize; size < whole.size(); size += 1 + size / 100) {
      ASSERT_EQ(read_images(whole.substr(0, size)).at(0).cause, ImageCause::truncated) << size;
    }
  }
}

TEST(Images, AreNotCalledTruncatedWhereTheyAreTooLong) {
  for (const std::string& whole :
       {table_image(1), table_image(1, 0x4000, 1), table_image(2), table_image(2, 0x4000, 1)}) {
    for (const std::size_t more : {4, 0x1000, 0x5000}) {
      const FirmwareImage image = read_bare_image(whole + std::string(more, '\0'));
      EXPECT_EQ(image.cause, ImageCause::malformed);
      EXPECT_THAT(image.detail, testing::StartsWith("it is too long"));
    }
  }
  EXPECT_EQ(read_bare_image(table_image(2, 0x4000, 1).substr(0, 0x3000)).cause, ImageCause::truncated);
}

TEST(Fs5Image, WithoutAnItocIsEncryptedOrDamaged) {
  std::string bytes = table_image(2);
  lay(bytes, 0x160, std::string(0x60, '\0'));
  EXPECT_EQ(read_bare_image(bytes).cause, ImageCause::encrypted);
}

TEST(Images, NeverPassWithAnotherVersionOrPsid) {
  const std::vector<std::string> samples{fs2_image(), table_image(1), table_image(2), mfa2_index()};
  test::for_seeds(2000, [&](test::Dice& dice) {
    const std::string& whole = dice.pick(samples);
    std::string bytes = whole;
    const std::size_t at = dice.between(4, std::min<std::size_t>(bytes.size() - 1, 0x200));
    bytes[at] = static_cast<char>(bytes[at] ^ dice.between(1, 255));
    const FirmwareImage image = read_images(bytes).at(0);
    if (image.integrity() != Integrity::ok) return;
    EXPECT_EQ(image.version, read_bare_image(whole).version);
    EXPECT_EQ(image.psid, "MT_1010210021");
  });
}

}  // namespace
}  // namespace fabric_inspect::firmware
