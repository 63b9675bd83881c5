#pragma once

#include "onnx/defaults.hpp"

#include <memory_resource>
#include <unordered_map>

namespace pleach::onnx {

/// Gives, for each part, the first that it was shown which differs only in identity and names.
/// Children are merged before their readers, so they compare as handles.
class Merger {
 public:
  explicit Merger(std::int64_t opset) : opset_{opset} {}

  template <class T>
  Ref<T> operator()(const Ref<T>& part) {
    const T twin = twin_of(*part);
    const std::size_t hash = Hash{}(twin);
    for (auto [at, end] = firsts_.equal_range(hash); at != end; ++at) {
      Ref<T> first = as<T>(at->second);
      if (first && Equal{}(twin_of(*first), twin)) return first;
    }
    firsts_.emplace(hash, part);
    return part;
  }

 private:
  static Data twin_of(const Data& data) {
    return {data.element, data.shape, data.elements, data.indices};
  }

  static Initializer twin_of(const Initializer& each) {
    return {.depth = each.depth, .data = twin_of(each.data)};
  }

  Node twin_of(const Node& node) const {
    Node twin{{},          node.depth,      node.domain,       node.type,           node.overload,
              node.inputs, node.attributes, node.output_count, node.omitted_outputs};
    drop_defaults(twin, opset_);
    for (auto& [name, setting] : twin.attributes) {
      if (auto* data = std::get_if<Data>(&setting)) *data = twin_of(*data);
    }
    return twin;
  }

  static Graph twin_of(const Graph& graph) {
    Graph twin{graph.depth, graph.inputs, {}, graph.unused};
    for (const Output& output : graph.outputs) twin.outputs.push_back({output.value, output.type});
    return twin;
  }

  std::int64_t opset_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_multimap<std::size_t, Ref<>> firsts_{&memory_};
};

}  // namespace pleach::onnx
