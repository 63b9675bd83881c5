#pragma once

#include "onnx/canonical.hpp"
#include "onnx/optimize/context.hpp"

#include <memory_resource>
#include <unordered_map>

namespace pleach::onnx {

/// Gives, for each part, the first that it was shown which differs only in identity and names.
/// Children are merged before their readers, so they compare as handles.
class Merger {
 public:
  explicit Merger(Context& context) : context_{context} {}

  Ref<Initializer> operator()(const Ref<Initializer>& each) {
    if (each->depth != 0) return each;
    Initializer twin{.data = each->data};
    twin.data.source = {};
    return first_with(make(context_.nodes, std::move(twin)), each);
  }

  Ref<Node> operator()(const Ref<Node>& node) {
    Node twin = *node;
    twin.identity = {};
    twin.origin = {};
    drop_defaults(twin, context_.opset);
    for (auto& [name, setting] : twin.attributes) {
      if (auto* data = std::get_if<Data>(&setting)) data->source = {};
    }
    return first_with(make(context_.nodes, std::move(twin)), node);
  }

  Ref<Graph> operator()(const Ref<Graph>& graph) {
    Graph twin{graph->depth, graph->inputs, {}, graph->unused};
    for (const Output& output : graph->outputs) twin.outputs.push_back({output.value, output.type});
    return first_with(make(context_.nodes, std::move(twin)), graph);
  }

 private:
  template <class T>
  Ref<T> first_with(const Ref<T>& twin, const Ref<T>& part) {
    return cast<T>(firsts_.try_emplace(twin, part).first->second);
  }

  Context& context_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Ref<>, Ref<>> firsts_{&memory_};
};

}  // namespace pleach::onnx
