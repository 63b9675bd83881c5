#include <pleach/onnx/optimize.hpp>
#include <pleach/rewrite/rewrite.hpp>
#include <pleach/structure/compare.hpp>

#include "onnx/optimize/context.hpp"

#include <limits>
#include <set>
#include <unordered_map>

namespace pleach::onnx {
namespace {

template <class T>
std::size_t count_of(const Ref<Graph>& graph) {
  const NodeView parts = post_order(graph);
  return std::count_if(parts.begin(), parts.end(), [](const Ref<>& part) { return is<T>(part); });
}

Ref<Graph> frozen(Context& context, const Ref<Graph>& graph) {
  const auto has_default = [](const Ref<Input>& input) {
    return input->depth == 0 && input->fallback;
  };
  Graph fewer = *graph;
  context.changes["initializers frozen"] = std::erase_if(fewer.inputs, has_default);
  return rewrite(make(context.nodes, std::move(fewer)), [&](const Ref<Input>& input) -> Value {
    if (!has_default(input)) return input;
    return context.add_constant(*input->fallback, input->name);
  });
}

// A node with no outputs can be there only for an effect, so it stays.
Ref<Graph> pruned(Context& context, const Ref<Graph>& graph) {
  Ref<Graph> live = rewrite(graph, [&](const Ref<Graph>& each) {
    if (each->is_sealed) return each;
    Graph fewer = *each;
    std::erase_if(fewer.unused, [](const Ref<>& part) {
      return !is<Node>(part) || cast<Node>(part)->output_count > 0;
    });
    return make(context.nodes, std::move(fewer));
  });
  if (live == graph) return live;
  context.changes["dead nodes removed"] = count_of<Node>(graph) - count_of<Node>(live);
  context.changes["unused initializers removed"] =
      count_of<Initializer>(graph) - count_of<Initializer>(live);
  return live;
}

Ref<Graph> settled(Context& context, Ref<Graph> graph, bool fuses) {
  for (Ref<Graph> before; graph != before;) {
    before = graph;
    graph = simplify(context, graph);
    // Fusions count readers, so they wait until all that can be merged is.
    if (fuses && graph == before) graph = fuse(context, graph);
  }
  return graph;
}

// A value has one name, and a branch gives only what its own nodes compute. An Identity stands
// wherever an output cannot simply be its value's name.
Ref<Graph> with_named_outputs(Context& context, const Ref<Graph>& graph) {
  std::unordered_map<Value, std::string> names;
  for (const Ref<Input>& input : graph->inputs) names.emplace(input, input->name);
  for (const Output& output : graph->outputs) {
    if (name_of(output.value) == output.name) names.emplace(output.value, output.name);
  }
  Graph named = *graph;
  std::unordered_map<std::string, Value> copies;
  for (Output& output : named.outputs) {
    const bool is_own =
        graph->depth == 0 || (is<Result>(output.value) && depth_of(output.value) == graph->depth);
    if (is_own && names.emplace(output.value, output.name).first->second == output.name) continue;
    Value& copy = copies[output.name];
    if (!copy) {
      const Origin origin{.outputs = {output.name},
                          .position = std::numeric_limits<std::uint32_t>::max()};
      const Node identity{.identity = context.nodes.fresh(),
                          .depth = graph->depth,
                          .type = "Identity",
                          .inputs = {output.value},
                          .origin = origin};
      copy = result_of(make(context.nodes, identity));
      if (std::size_t& removed = context.changes[identities_removed]; removed > 0) --removed;
    }
    output.value = copy;
  }
  return make(context.nodes, std::move(named));
}

// As a file must have it.
Ref<Graph> finished(Context& context, const Ref<Graph>& graph) {
  return rewrite(graph, [&](const Ref<Graph, Node>& part) -> Ref<> {
    if (const auto each = as<Graph>(part))
      return each->is_sealed ? each : with_named_outputs(context, each);
    if (!cast<Node>(part)->is("If")) return part;
    return map_children(part, [](const Ref<>& child) {
      return is<Graph>(child) ? copy_of(cast<Graph>(child), 0) : child;
    });
  });
}

Opsets used_by(const Ref<Graph>& graph, Opsets opsets) {
  std::set<std::string_view> domains;
  const NodeView parts = post_order(graph);
  for (const Ref<>& part : parts) {
    if (const auto node = as<Node>(part)) domains.insert(node->domain);
  }
  std::erase_if(opsets, [&](const auto& entry) { return !domains.contains(entry.first); });
  return opsets;
}

}  // namespace

Ref<Graph> copy_of(const Ref<Graph>& subgraph, std::uint32_t levels) {
  Factory& nodes = subgraph.factory();
  const auto moved = [&](auto part) -> Ref<> {
    part.depth -= levels;
    if constexpr (requires { part.identity; }) part.identity = nodes.fresh();
    return make(nodes, std::move(part));
  };
  std::unordered_map<Ref<>, Ref<>> copies;
  const auto copied = [&](const Ref<>& part) {
    return copies.contains(part) ? copies.at(part) : part;
  };
  const auto is_within = [&](const Ref<>& part) { return depth_of(part) >= subgraph->depth; };
  for (const Ref<>& part : post_order({subgraph}, is_within)) {
    const Ref<> rebuilt = map_children(part, copied);
    copies[part] = is<Result>(part)
                       ? rebuilt
                       : match(cast<Ref<Input, Initializer, Node, Graph>>(rebuilt), moved);
  }
  return cast<Graph>(copies.at(subgraph));
}

Optimized optimize(const Document& document, const OptimizeOptions& options) {
  detail::Contents contents = detail::Contents::of(document);
  Root root = *contents.root;
  const std::size_t count = count_of<Node>(root.graph);
  Optimized unchanged{document, {}, count, count};
  if (contents.is_pinned) return unchanged;

  Context context{*contents.nodes, standard_opset(root.opsets), options.fold_all};
  if (options.freeze_initializers) root.graph = frozen(context, root.graph);
  root.graph = finished(context, settled(context, pruned(context, root.graph), !options.exact));
  const std::size_t count_after = count_of<Node>(root.graph);
  if (count_after == count && structural_equal(root.graph, contents.root->graph)) return unchanged;

  root.opsets = used_by(root.graph, root.opsets);
  contents.root = make(context.nodes, std::move(root));
  std::erase_if(context.changes, [](const auto& change) { return change.second == 0; });
  return {std::move(contents).to_document(), std::move(context.changes), count, count_after};
}

}  // namespace pleach::onnx
