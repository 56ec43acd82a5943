#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace fabric_inspect {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// All bytes of a file, or of standard input for "-". Throws InputError, also for more than `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit);

/// The same, without a UTF-8 byte-order mark.
std::string read_text_file(const std::string& path, std::size_t limit);

/// How messages name a path: "standard input" for "-".
std::string input_name(std::string_view path);

InputError too_large(const std::string& name, std::uint64_t limit);
InputError cannot_read(const std::string& name, const std::string& why);

/// The C library's words for an errno value.
std::string system_message(int error_number);

}  // namespace fabric_inspect
