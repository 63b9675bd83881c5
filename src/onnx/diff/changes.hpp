#pragma once

#include <pleach/onnx/diff.hpp>

#include "onnx/graph.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

// How two parts that stand for each other differ in their attributes and declared types.

namespace pleach::onnx {

template <class Map>
std::set<std::string> keys_of(const Map& a, const Map& b) {
  std::set<std::string> keys;
  for (const auto& entry : a) keys.insert(entry.first);
  for (const auto& entry : b) keys.insert(entry.first);
  return keys;
}

/// Whether neither has the attribute `name`, or both have one value for it.
bool same_setting(const Settings& a, const Settings& b, const std::string& name);

/// A cause, with no names yet, for each attribute whose value or default differs.
std::vector<Cause> attribute_changes(const Node& a, std::int64_t opset_a, const Node& b,
                                     std::int64_t opset_b);

/// Compares declared types, and pairs the symbolic dimensions in them one to one.
class TypeMatcher {
 public:
  bool same(const DeclaredType& a, const DeclaredType& b);

 private:
  bool same(const Size& a, const Size& b);

  std::map<Identity, Identity> partners_;
  std::set<Identity> taken_;
};

/// How two types that are not the same differ.
std::string type_change(const DeclaredType& a, const DeclaredType& b);

}  // namespace pleach::onnx
