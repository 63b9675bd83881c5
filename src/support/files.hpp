#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Errors from here give the cause alone: callers name the file.

namespace pleach::support {

/// Refuses what is missing, a folder, a pipe or a device.
std::size_t regular_file_size(const std::filesystem::path& file);

void refuse_lfs_pointer(std::string_view contents);

/// For a file that could not be read: throws if it is of a kind that people often give by mistake.
void refuse_known_format(std::string_view contents);

/// The whole of a regular file or a pipe. Refuses one that is empty, over `limit` bytes, or a Git
/// LFS pointer.
std::string read_file(const std::filesystem::path& file, std::size_t limit);

/// Writes `parts` to a temporary file beside `file`, then renames it: a failure leaves no trace.
void replace_file(const std::filesystem::path& file,
                  const std::vector<std::span<const std::byte>>& parts);

}  // namespace pleach::support
