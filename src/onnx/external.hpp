#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

// Tensors whose bytes are in files beside their model.

namespace pleach::onnx {

struct SharedBytes {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

struct Location {
  std::string file;
  std::uint64_t offset = 0;
  /// The rest of the file, if not given.
  std::optional<std::uint64_t> length = {};
};

/// The data files of one model, each mapped once.
class ExternalFiles {
 public:
  explicit ExternalFiles(std::filesystem::path model) : model_{std::move(model)} {}

  /// Throws `Error` if the bytes are not all there, or if the file, with links resolved, is neither
  /// under the model's folder nor under that of the file which the model links to.
  SharedBytes read(const Location& location);

 private:
  std::filesystem::path resolve(const std::string& name) const;

  std::filesystem::path model_;
  std::map<std::string, SharedBytes> files_;
};

/// The bytes for a new data file, which must outlive it.
class ExternalWriter {
 public:
  /// Returns the offset that the bytes will have.
  std::uint64_t add(std::span<const std::byte> bytes);

  struct Written {
    std::filesystem::path file;
    bool is_new;
  };

  /// Writes `MODEL.data`, or if that holds anything else `MODEL.1.data`, and so on. So no model
  /// loses its data, not even the one about to be replaced.
  Written write(const std::filesystem::path& model) const;

 private:
  bool is_held_by(const std::filesystem::path& file) const;

  std::vector<std::span<const std::byte>> parts_;
  std::uint64_t size_ = 0;
};

}  // namespace pleach::onnx
