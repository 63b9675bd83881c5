#pragma once

#include <optional>
#include <string>

namespace pleach::detail {

/// A store that can recover from damage without failing a call, and leaves the cache to warn of it.
class Mending {
 public:
  /// What it has mended since it was last asked.
  virtual std::optional<std::string> take_repair() = 0;

 protected:
  ~Mending() = default;
};

}  // namespace pleach::detail
