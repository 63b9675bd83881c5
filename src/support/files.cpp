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

void refuse_known_format(std::string_view contents) {
  if (contents.starts_with("\x1f\x8b")) throw Error("this is a gzip file; unpack it with gunzip");
  if (contents.starts_with("PK\3\4")) {
    throw Error(contents.substr(0, 400).find(".npy") != contents.npos
                    ? "this is a .npz archive; unpack it with unzip, and give each .npy in it as "
                      "--input NAME=FILE"
                    : "this is a zip archive, such as a PyTorch checkpoint; unpack it, or export "
                      "the model to ONNX");
  }
  if (contents.size() >= 8 && contents.substr(4, 4) == "ORTM") {
    throw Error(
        "this is a .ort file, in ONNX Runtime's own format; give the .onnx file that it was "
        "converted from");
  }
  if (contents.starts_with("\x93NUMPY"))
    throw Error(
        "this is a .npy array; give it as an --input, in a file whose name does not end in .pb");
}

std::string read_file(const fs::path& file, std::size_t limit) {
  std::error_code ignored;
  const bool is_pipe = fs::is_fifo(file, ignored);
  const std::size_t size = is_pipe ? 0 : regular_file_size(file);
  std::ifstream stream{file, std::ios::binary};
  if (!stream) throw Error("cannot read: " + last_error().message());
  std::string contents;
  // One byte more than a file has finds its end.
  for (std::size_t wanted = size + 1; stream && std::max(size, contents.size()) <= limit;
       wanted = 1 << 20) {
    const std::size_t held = contents.size();
    contents.resize(held + wanted);
    stream.read(contents.data() + held, static_cast<std::streamsize>(wanted));
    contents.resize(held + static_cast<std::size_t>(stream.gcount()));
  }
  if (stream) throw Error("the file is over the limit of " + std::to_string(limit) + " bytes");
  if (stream.bad()) throw Error("cannot read to the end of the file");
  if (contents.empty()) throw Error("the file is empty");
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
