#include "onnx/external.hpp"

#include "support/errors.hpp"
#include "support/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace pleach::onnx {
namespace {

namespace fs = std::filesystem;

// Enough for every element type, so that a reader need not copy.
constexpr std::array<std::byte, 64> padding{};

SharedBytes map_file(const fs::path& file) {
  const std::size_t size = support::regular_file_size(file);
  if (size == 0) return {};
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  void* const start =
      descriptor < 0 ? MAP_FAILED : ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const std::error_code error{errno, std::generic_category()};
  if (descriptor >= 0) ::close(descriptor);
  if (start == MAP_FAILED) throw Error("cannot read: " + error.message());
  return {{static_cast<const std::byte*>(start), size},
          std::shared_ptr<void>{start, [size](void* mapped) { ::munmap(mapped, size); }}};
}

bool is_under(const fs::path& folder, const fs::path& file) {
  return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first ==
         folder.end();
}

}  // namespace

fs::path ExternalFiles::resolve(const std::string& name) const {
  if (name.empty() || name.find('\0') != name.npos) throw Error("that is not the name of a file");
  try {
    const fs::path folder = fs::canonical(fs::absolute(model_).parent_path());
    const fs::path linked = fs::canonical(model_).parent_path();
    fs::path file = fs::canonical((fs::exists(folder / name) ? folder : linked) / name);
    if (!is_under(folder, file) && !is_under(linked, file)) {
      throw Error("it is outside the model's folder");
    }
    return file;
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot read: " + error.code().message());
  }
}

SharedBytes ExternalFiles::read(const Location& location) {
  return support::located(
      [&] { return "external data " + to_text(location.file); },
      [&] {
        if (!files_.contains(location.file)) {
          const SharedBytes whole = map_file(resolve(location.file));
          support::refuse_lfs_pointer(
              {reinterpret_cast<const char*>(whole.bytes.data()), whole.bytes.size()});
          files_.emplace(location.file, whole);
        }
        const SharedBytes& whole = files_.at(location.file);
        const std::uint64_t size = whole.bytes.size();
        const std::uint64_t rest = size - std::min(size, location.offset);
        const std::uint64_t length = location.length.value_or(rest);
        if (location.offset > size || length > rest) {
          throw Error("the file is truncated: it has " + support::counted(size, "byte") +
                      ", and the model claims " + std::to_string(length) + " from offset " +
                      std::to_string(location.offset));
        }
        return SharedBytes{whole.bytes.subspan(location.offset, length), whole.owner};
      });
}

std::uint64_t ExternalWriter::add(std::span<const std::byte> bytes) {
  parts_.push_back(
      std::span{padding}.first((padding.size() - size_ % padding.size()) % padding.size()));
  const std::uint64_t offset = size_ + parts_.back().size();
  parts_.push_back(bytes);
  size_ = offset + bytes.size();
  return offset;
}

bool ExternalWriter::is_held_by(const fs::path& file) const {
  if (!fs::is_regular_file(fs::symlink_status(file)) || fs::file_size(file) != size_) return false;
  const SharedBytes whole = map_file(file);
  const std::byte* next = whole.bytes.data();
  return std::all_of(parts_.begin(), parts_.end(), [&](std::span<const std::byte> part) {
    return std::memcmp(std::exchange(next, next + part.size()), part.data(), part.size()) == 0;
  });
}

ExternalWriter::Written ExternalWriter::write(const fs::path& model) const {
  for (int number = 0;; ++number) {
    fs::path file = model.string() + (number == 0 ? "" : '.' + std::to_string(number)) + ".data";
    std::error_code unreadable;
    if (!fs::exists(fs::symlink_status(file, unreadable))) {
      support::replace_file(file, parts_);
      return {std::move(file), true};
    }
    if (is_held_by(file)) return {std::move(file), false};
  }
}

}  // namespace pleach::onnx
