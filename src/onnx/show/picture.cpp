#include <pleach/inspect/detail/label.hpp>

#include "onnx/show/parts.hpp"

#include <unordered_map>

namespace pleach::onnx {
namespace {

using pleach::detail::label_text;

constexpr std::string_view opening = R"(digraph {
  graph [nodesep=0.35, ranksep=0.25, pad=0.2]
  node [shape=box, style="rounded,filled", color="#8c959f", fillcolor="#f6f8fa",
        fontname=Helvetica, fontsize=11, height=0.35, margin="0.14,0.07"]
  edge [color="#8c959f", arrowsize=0.6, fontcolor="#57606a", fontname=Helvetica, fontsize=9]
)";

struct Box {
  std::string title;
  std::vector<std::string> lines;
  std::string type;
  std::string error = {};
};

// All text from the file goes through `label_text`.
class Painter {
 public:
  explicit Painter(Types& types) : types_{types} {}

  // What a part reads must have been added.
  void add(const Ref<>& part) {
    if (const auto node = as<Node>(part)) {
      add_node(node);
    } else if (const auto graph = as<Graph>(part)) {
      add_outputs(graph);
    } else if (const auto value = as<Ref<Input, Initializer>>(part)) {
      const std::string id = draw({is<Input>(value) ? "input" : "initializer",
                                   {name_of(value)},
                                   types_.text(Value{value})});
      ids_[part] = {id};
    }
  }

  std::string finish() const { return std::string{opening} + dot_ + "}\n"; }

 private:
  void add_node(const Ref<Node>& node) {
    Box box{operator_name(*node), {}, types_.text(node), types_.error(node)};
    if (!node->origin.name.empty()) box.lines.push_back(node->origin.name);
    for (const auto& attribute : node->attributes) box.lines.push_back(attribute_text(attribute));
    const std::string id = draw(box);
    ids_[node] = {id};
    for (std::size_t at = 0; at < node->inputs.size(); ++at) {
      read(node->inputs[at], id, node->inputs.size() > 1 ? std::to_string(at) : "");
    }
    for (const auto& [name, subgraph] : subgraphs_of(*node)) {
      for (const std::string& output : ids_.at(subgraph)) connect(output, id, name);
    }
  }

  void add_outputs(const Ref<Graph>& graph) {
    std::vector<std::string>& ids = ids_[graph];
    for (const Output& output : graph->outputs) {
      ids.push_back(draw({graph->depth == 0 ? "output" : "subgraph output",
                          {output.name},
                          types_.text(output.value)}));
      read(output.value, ids.back(), "");
    }
  }

  // An output of a node has no box of its own, so its name goes on the arrow.
  void read(const Value& value, const std::string& reader, const std::string& position) {
    if (const auto result = as<Result>(value)) {
      connect(ids_.at(result->node).front(), reader,
              (position.empty() ? "" : position + ": ") + name_of(value));
    } else if (!is<Omitted>(value)) {
      connect(ids_.at(value).front(), reader, position);
    }
  }

  void connect(const std::string& from, const std::string& to, const std::string& label) {
    // The space keeps the label off its arrow.
    dot_ += "  " + from + " -> " + to + " [label=< " + label_text(label) + ">]\n";
  }

  std::string draw(const Box& box) {
    const auto line = [](const std::string& colour, const std::string& text) {
      return "<br/><font color=\"" + colour + "\">" + label_text(text) + "</font>";
    };
    std::string id = 'n' + std::to_string(boxes_++);
    dot_ += "  " + id + " [label=<<b>" + label_text(box.title) + "</b>";
    for (const std::string& each : box.lines) dot_ += "<br/>" + label_text(each);
    if (!box.type.empty()) dot_ += line("#0550ae", box.type);
    dot_ += box.error.empty() ? ">]\n"
                              : line("#cf222e", "type error: " + box.error) +
                                    ">, color=\"#cf222e\", fillcolor=\"#ffebe9\", penwidth=2]\n";
    return id;
  }

  Types& types_;
  // The box of each part, or for a graph those of its outputs.
  std::unordered_map<Ref<>, std::vector<std::string>> ids_;
  std::size_t boxes_ = 0;
  std::string dot_;
};

}  // namespace

std::string picture(const Ref<Graph>& graph, Types& types) {
  Painter painter{types};
  for (const Ref<>& part : post_order(graph)) painter.add(part);
  return painter.finish();
}

}  // namespace pleach::onnx
