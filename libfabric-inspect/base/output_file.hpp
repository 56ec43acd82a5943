#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace fabric_inspect {

/// Replaces a file in one step, so that a reader or a crash meets either all of the old content or all of the new. It
/// keeps the file's mode and owner, and a symbolic link to it. A device or a pipe is simply written. Throws InputError.
void replace_file(const std::string& path, std::string_view content);

/// The same, for content that is too large to hold: `produce` hands it to the sink piece by piece.
using TextSink = std::function<void(std::string_view)>;
void replace_file_in_pieces(const std::string& path, const std::function<void(const TextSink&)>& produce);

/// Throws what replace_file() would for a place that cannot be written, before any work is spent on the content.
void check_replaceable(const std::string& path);

}  // namespace fabric_inspect
