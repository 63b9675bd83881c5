#pragma once

#include <pleach/onnx/run.hpp>

#include <cstdint>
#include <set>

namespace pleach::cli {

/// Values for the inputs that are not given.
class RandomInputs {
 public:
  /// Each of `dimensions` is `NAME=N` or `INPUT:AXIS=N`.
  RandomInputs(std::uint64_t seed, const std::vector<std::string>& dimensions);

  /// Adds a value for each input that needs one, and gives a line about each that is new.
  std::vector<std::string> complete(const onnx::Model& model, onnx::Feeds& feeds);

  /// Throws `Error` for a dimension that no model has had.
  void check_used() const;

 private:
  std::int64_t size_of(const tensor::Variable& input, std::size_t axis);

  std::uint64_t seed_;
  std::map<std::string, std::int64_t> sizes_;
  std::set<std::string> unused_;
  std::set<std::string> open_;  // what `--dim` could have named
  onnx::Feeds drawn_;
};

}  // namespace pleach::cli
