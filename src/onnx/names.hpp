#pragma once

#include <cstddef>
#include <memory_resource>
#include <string>
#include <unordered_map>
#include <vector>

namespace pleach::onnx {

/// The names that one graph has given out, inside those of the graphs around it.
class Names {
 public:
  explicit Names(const Names* outer = nullptr) : outer_{outer} {}

  /// Whether `name` was free.
  bool claim(const std::string& name) {
    return (outer_ == nullptr || !outer_->has(name)) && suffixes_.emplace(name, 0).second;
  }

  /// Claims each of `wishes` in place. Those that are taken, and only those, gain a suffix such as
  /// `_1`. Empty ones stay so.
  void claim_all(const std::vector<std::string*>& wishes) {
    std::vector<std::string*> taken;
    for (std::string* wish : wishes) {
      if (!wish->empty() && !claim(*wish)) taken.push_back(wish);
    }
    for (std::string* wish : taken) {
      const std::string stem = *wish;
      do {
        *wish = stem + '_' + std::to_string(++suffixes_[stem]);
      } while (!claim(*wish));
    }
  }

 private:
  bool has(const std::string& name) const {
    return suffixes_.contains(name) || (outer_ != nullptr && outer_->has(name));
  }

  const Names* outer_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string, std::size_t> suffixes_{&memory_};  // the last tried for each
};

}  // namespace pleach::onnx
