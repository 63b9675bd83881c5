#include "support/files.hpp"

#include <pleach/reflect/error.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>
#include <system_error>

namespace pleach::support {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_and_close(std::FILE* stream,
                                const std::vector<std::span<const std::byte>>& parts) {
  const bool written = std::all_of(parts.begin(), parts.end(), [&](const auto& part) {
    return std::fwrite(part.data(), 1, part.size(), stream) == part.size();
  });
  const std::error_code error = written ? std::error_code{} : last_error();
  return std::fclose(stream) == 0 ? error : last_error();
}

}  // namespace

std::size_t regular_file_size(const fs::path& file) {
  std::error_code error;
  if (fs::is_other(file, error)) throw Error("cannot read: not a regular file");
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw Error("cannot read: " + error.message());
  return size;
}

void refuse_lfs_pointer(std::string_view contents) {
  if (contents.starts_with("version https://git-lfs")) {
    throw Error("the file is a Git LFS pointer; fetch its contents with `git lfs pull`");
  }
}

std::string read_file(const fs::path& file, std::size_t limit) {
  const std::size_t size = regular_file_size(file);
  if (size == 0) throw Error("the file is empty");
  if (size > limit)
    throw Error("the file is over the limit of " + std::to_string(limit) + " bytes");

  std::ifstream stream{file, std::ios::binary};
  if (!stream) throw Error("cannot read: " + last_error().message());
  std::string contents(size, '\0');
  if (!stream.read(contents.data(), static_cast<std::streamsize>(size))) {
    throw Error("cannot read to the end of the file");
  }
  refuse_lfs_pointer(contents);
  return contents;
}

void replace_file(const fs::path& file, const std::vector<std::span<const std::byte>>& parts) {
  const fs::path temporary =
      file.parent_path() / (".pleach-" + std::to_string(std::random_device{}()) + ".tmp");
  std::FILE* stream = std::fopen(temporary.c_str(), "wbx");
  if (stream == nullptr) throw Error("cannot write: " + last_error().message());

  std::error_code error = write_and_close(stream, parts);
  if (!error) fs::rename(temporary, file, error);
  if (error) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw Error("cannot write: " + error.message());
  }
}

}  // namespace pleach::support
