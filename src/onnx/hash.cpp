#include <pleach/onnx/hash.hpp>
#include <pleach/rewrite/rewrite.hpp>

#include "onnx/canonical.hpp"
#include "onnx/data.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>
#include <utility>

// What is left out of a model here decides digests that users store, so it cannot change.

namespace pleach::onnx {
namespace {

bool is_floating(const Data& data) {
  const ElementFacts* facts = facts_of(data.element);
  return facts != nullptr && facts->is_floating;
}

// An initializer, or an input, after `edit` has had its tensor.
template <class Edit>
Ref<> with_data_edited(const Ref<Input, Initializer>& value, const Edit& edit) {
  return match(
      value,
      [&](Input input) -> Ref<> {
        if (input.fallback) edit(input.identity, *input.fallback);
        return make(value.factory(), std::move(input));
      },
      [&](Initializer initializer) -> Ref<> {
        edit(initializer.identity, initializer.data);
        return make(value.factory(), std::move(initializer));
      });
}

Ref<> without_weights(const Ref<Input, Initializer>& value) {
  return with_data_edited(value, [](const Identity&, Data& data) {
    if (is_floating(data)) data.elements = {};
  });
}

// No shape, axis or index has so few bits.
bool is_narrow_integer(const Data& data) {
  const ElementFacts* facts = facts_of(data.element);
  return facts != nullptr && facts->name.find("int") != facts->name.npos && facts->bits < 32;
}

// Attributes whose very lengths come from training, by how their operator's and their own names
// start.
constexpr auto grown_tables = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"TreeEnsemble", "base_values"},
    {"TreeEnsemble", "class_"},
    {"TreeEnsemble", "leaf_"},
    {"TreeEnsemble", "membership_values"},
    {"TreeEnsemble", "nodes_"},
    {"TreeEnsemble", "target_"},
    {"TreeEnsemble", "tree_roots"},
    {"SVM", "coefficients"},
    {"SVM", "n_supports"},
    {"SVM", "support_vectors"},
    {"SVM", "vectors_per_class"},
});

// Of an ensemble's tables, only the number of trees is left.
void drop_grown_tables(Node& node) {
  for (const char* name : {"nodes_treeids", "tree_roots"}) {
    const auto* trees = node.find<tensor::Integers>(name);
    if (trees == nullptr) continue;
    node.attributes["number of trees"] =
        static_cast<std::int64_t>(std::set(trees->begin(), trees->end()).size());
  }
  std::erase_if(node.attributes, [&](const auto& attribute) {
    return std::any_of(grown_tables.begin(), grown_tables.end(), [&](const auto& table) {
      return node.type.starts_with(table.first) && attribute.first.starts_with(table.second);
    });
  });
}

// Takes out of a model all that training decides.
class Architecture {
 public:
  explicit Architecture(const Ref<Root>& root) {
    for (const Ref<>& part : post_order(root)) {
      const auto node = as<Node>(part);
      if (!node) continue;
      if (node->type == "DequantizeLinear") add_quantized(*node, 0);
      if (node->type == "QLinearConv") add_quantized(*node, 8);
      if (node->type == "QGemm") add_quantized(*node, 6);
    }
  }

  Ref<> operator()(const Ref<Input, Initializer, Node>& part) const {
    if (const auto node = as<Node>(part)) return make(part.factory(), untrained(*node));
    return with_data_edited(cast<Ref<Input, Initializer>>(part),
                            [this](const Identity& holder, Data& data) { forget(holder, data); });
  }

 private:
  void add_quantized(const Node& reader, std::size_t input) {
    if (!has_input(reader, input)) return;
    match(
        reader.inputs[input], [](const Omitted&) {},
        [&](const Result& result) { quantized_.insert(result.node->identity); },
        [&](const auto& holder) { quantized_.insert(holder.identity); });
  }

  void forget(const Identity& holder, Data& data) const {
    if (!is_floating(data) && !is_narrow_integer(data) && !quantized_.contains(holder)) return;
    data.elements = {};
    if (data.indices) data.indices.emplace();
  }

  Node untrained(Node node) const {
    if (node.is("ConstantOfShape")) return node;
    const bool is_classical = node.domain == "ai.onnx.ml";
    if (is_classical) drop_grown_tables(node);
    for (auto& [name, setting] : node.attributes) {
      if (auto* data = std::get_if<Data>(&setting)) {
        forget(node.identity, *data);
      } else if (auto* tensors = std::get_if<std::vector<Data>>(&setting)) {
        for (Data& each : *tensors) forget(node.identity, each);
      } else if (auto* numbers = std::get_if<std::vector<float>>(&setting)) {
        if (is_classical || node.is("Constant")) numbers->assign(numbers->size(), 0);
      } else if (std::holds_alternative<float>(setting) && node.is("Constant")) {
        setting = 0.0F;
      }
    }
    return node;
  }

  // What is read as quantized numbers. A bias is int32, and nothing else tells it from indices.
  std::unordered_set<Identity> quantized_;
};

}  // namespace

Digest hash(const Document& document, const HashOptions& options) {
  const Ref<Root>& root = detail::Contents::of(document).root;
  if (options.architecture) return digest(canonical(rewrite(root, Architecture{root})));
  return digest(canonical(options.weights ? root : rewrite(root, without_weights)));
}

}  // namespace pleach::onnx
