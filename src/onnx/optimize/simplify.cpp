#include <pleach/rewrite/rewrite.hpp>
#include <pleach/tensor/evaluate.hpp>

#include "onnx/optimize/context.hpp"
#include "onnx/optimize/merger.hpp"
#include "tensor/infer.hpp"

#include <numeric>

namespace pleach::onnx {
namespace {

using tensor::Dimension;
using tensor::Integers;
using tensor::Tensor;

// A fold may take this much beyond its share of the constants that it reads. A limit for the whole
// model would be spent anew by a second run.
constexpr std::size_t fold_allowance = 4096;
constexpr std::size_t fill_allowance = 512;

// Before opset 14 no Identity could give a name to anything but a tensor.
bool gives_only_tensors(const Node& node) {
  for (const auto& [name, branch] : subgraphs_of(node)) {
    for (const Output& output : branch->outputs) {
      if (!output.type.containers.empty()) return false;
    }
  }
  return true;
}

class Simplifier {
 public:
  Simplifier(Context& context, const Ref<Graph>& graph)
      : context_{context}, readers_{count_readers(graph)} {}

  Ref<> operator()(const Ref<>& part) {
    if (const auto result = as<Result>(part)) {
      return may_change(*result->node) ? simplified(result) : result;
    }
    if (const auto node = as<Node>(part); node && may_change(*node)) {
      return merged("common subexpressions merged", shortened(node));
    }
    // Outputs that are merged need an Identity, which a model without ONNX's opset cannot have.
    if (const auto each = as<Initializer>(part); each && each->depth == 0 && context_.opset > 0) {
      return merged("duplicate weights merged", each);
    }
    const auto graph = as<Graph>(part);
    return graph && !graph->is_sealed ? merge_(graph) : part;
  }

 private:
  bool may_change(const Node& node) const {
    return context_.may_change(node) && gives_only_tensors(node);
  }

  template <class T>
  Ref<T> merged(const char* change, const Ref<T>& part) {
    const Ref<T> first = merge_(part);
    return first == part ? part : context_.noting(change, first);
  }

  Value constant(Data data, const Value& replaced) {
    Ref<Initializer> made = merge_(context_.add_constant(std::move(data), name_of(replaced)));
    readers_[made->identity] += readers_[cast<Result>(replaced)->node->identity];
    return made;
  }

  // The same node, with a shorter way to its inputs.
  Ref<Node> shortened(const Ref<Node>& node) {
    if (node->is("Transpose") && node->inputs.size() == 1) return joined_transposes(node);
    if (node->is("Reshape") && node->inputs.size() == 2)
      return joined_reshapes(with_fixed_shape(node));
    return past_idle_input(context_, node);
  }

  std::optional<Integers> permutation_of(const Node& transpose) {
    const auto* listed = transpose.find<Integers>("perm");
    Integers axes(listed != nullptr ? listed->size()
                                    : context_.type(transpose.inputs[0]).shape.size());
    std::iota(axes.rbegin(), axes.rend(), 0);
    if (axes.empty()) return std::nullopt;
    if (listed == nullptr) return axes;
    Integers sorted = *listed;
    std::sort(sorted.rbegin(), sorted.rend());
    return sorted == axes ? std::optional{*listed} : std::nullopt;
  }

  Ref<Node> joined_transposes(const Ref<Node>& outer) {
    const Ref<Node> inner = context_.producer(outer->inputs[0], "Transpose");
    if (!inner || inner->inputs.size() != 1) return outer;
    const std::optional<Integers> first = permutation_of(*inner);
    std::optional<Integers> axes = permutation_of(*outer);
    if (!first || !axes || first->size() != axes->size()) return outer;
    for (std::int64_t& axis : *axes) axis = (*first)[axis];
    Node joined = *outer;
    joined.inputs = inner->inputs;
    joined.attributes["perm"] = std::move(*axes);
    return context_.noting("Transposes joined", make(context_.nodes, std::move(joined)));
  }

  // A computed size can be 0 where it is that of the same axis, and -1 where all others are fixed.
  Ref<Node> with_fixed_shape(const Ref<Node>& node) {
    if (!is<Result>(node->inputs[1])) return node;
    const Facts& list = context_.inference.of(node->inputs[1]);
    const auto elements = context_.inference.engine().get<tensor::infer_elements>(list.expr);
    if (!elements || list.type.shape.size() != 1) return node;
    const std::vector<Dimension>& axes = context_.type(node->inputs[0]).shape;
    Integers sizes;
    bool is_open = false;
    for (const Dimension& element : *elements) {
      const auto* fixed = std::get_if<std::int64_t>(&element);
      const bool copies = std::holds_alternative<tensor::Symbolic>(element) &&
                          !is_set(*node, "allowzero") && sizes.size() < axes.size() &&
                          axes[sizes.size()] == element;
      is_open |= fixed == nullptr && !copies;
      sizes.push_back(fixed != nullptr ? *fixed : copies ? 0 : -1);
    }
    const auto is_not_size = [](std::int64_t size) { return size <= 0; };
    if (is_open && std::count_if(sizes.begin(), sizes.end(), is_not_size) > 1) return node;
    Node fixed = *node;
    fixed.inputs[1] =
        constant(to_data(Tensor::of<std::int64_t>({std::ssize(sizes)}, sizes)), node->inputs[1]);
    return context_.noting("shapes folded", make(context_.nodes, std::move(fixed)));
  }

  Ref<Node> joined_reshapes(const Ref<Node>& outer) {
    const std::optional<Integers> sizes = list_in(*outer, "shape", 1);
    if (!sizes) return outer;
    const bool copies = std::find(sizes->begin(), sizes->end(), 0) != sizes->end();
    if (copies && !is_set(*outer, "allowzero")) return outer;
    for (const char* view : {"Reshape", "Flatten", "Squeeze", "Unsqueeze"}) {
      const Ref<Node> inner = context_.producer(outer->inputs[0], view);
      if (!inner || !has_input(*inner, 0)) continue;
      Node joined = *outer;
      joined.inputs[0] = inner->inputs[0];
      return context_.noting("Reshapes joined", make(context_.nodes, std::move(joined)));
    }
    return outer;
  }

  Value simplified(const Ref<Result>& result) {
    if (Value input = passed_through(context_, result)) {
      return context_.noting(result->node->is("Identity") ? identities_removed : "no-ops removed",
                             input);
    }
    if (Value chosen = from_known_branch(result)) return chosen;
    try {
      if (result->node->is("Constant")) {
        Data data = constant_of(*result->node);
        if (data.indices) return result;
        return context_.noting("Constant nodes made initializers",
                               constant(std::move(data), result));
      }
      if (std::optional<Tensor> value = computed(result)) {
        const std::vector<Value>& inputs = result->node->inputs;
        Data data = to_data(std::move(*value));
        data.is_external = std::any_of(inputs.begin(), inputs.end(), is_external);
        return context_.noting("constants folded", constant(std::move(data), result));
      }
    } catch (const Error&) {
      return result;  // It may be in a branch that is never taken.
    }
    return first_with_same_sizes(result);
  }

  Value from_known_branch(const Ref<Result>& result) {
    const Node& node = *result->node;
    const Tensor* condition =
        node.is("If") && has_input(node, 0) ? constant_in(node.inputs[0]) : nullptr;
    if (condition == nullptr || condition->element_type() != tensor::ElementType::boolean ||
        condition->bytes().size() != 1) {
      return {};
    }
    const auto* branch =
        node.find<Ref<Graph>>(condition->elements<bool>()[0] ? "then_branch" : "else_branch");
    if (branch == nullptr || !(*branch)->inputs.empty() || !(*branch)->unused.empty() ||
        (*branch)->outputs.size() != node.output_count) {
      return {};
    }
    Ref<Graph>& inlined = inlined_[result->node];
    if (!inlined) inlined = context_.noting("Ifs resolved", copy_of(*branch, 1));
    return inlined->outputs[result->index].value;
  }

  std::optional<Tensor> computed(const Ref<Result>& result) {
    Engine& engine = context_.inference.engine();
    const Facts& facts = context_.inference.of(result);
    // Runtimes find what to compute in integers by its DequantizeLinear nodes.
    if (result->node->is("If") || result->node->is("DequantizeLinear") ||
        runnable_element(facts.element) != facts.type.element)
      return {};
    if (std::optional<Tensor> small = engine.get<tensor::infer_value>(facts.expr)) return small;
    if (!has_input(*result->node, 0) || !is<Initializer>(result->node->inputs[0])) return {};
    auto [entry, is_new] = foldable_.try_emplace(result->node);
    if (is_new) entry->second = facts.is_exact && is_worth_folding(result->node);
    return entry->second ? std::optional{engine.get<tensor::evaluate>(facts.expr)} : std::nullopt;
  }

  // Decided from types, before anything is computed.
  bool is_worth_folding(const Ref<Node>& node) {
    std::size_t allowed = context_.folds_all ? tensor::default_max_result
                          : node->is("ConstantOfShape") || node->is("Expand") ? fill_allowance
                                                                              : fold_allowance;
    for (const Value& input : node->inputs) {
      if (is<Omitted>(input)) continue;
      const auto known = as<Initializer>(input);
      if (!known || !is_dense_and_runnable(known->data)) return false;
      allowed +=
          known->data.elements.bytes().size() / std::max<std::size_t>(readers_[known->identity], 1);
    }
    for (std::uint32_t index = 0; index < node->output_count; ++index) {
      if (node->origin.outputs[index].empty()) continue;
      const tensor::Type& type = context_.type(result_of(node, index));
      const std::optional<tensor::Shape> shape = fixed_shape(type);
      if (!shape || byte_count(type.element, *shape) > allowed) return false;
      allowed -= byte_count(type.element, *shape);
    }
    return true;
  }

  // Sizes that are read from different tensors, but stand for the same axes of the inputs.
  Value first_with_same_sizes(const Ref<Result>& result) {
    const Facts& facts = context_.inference.of(result);
    auto elements = context_.inference.engine().get<tensor::infer_elements>(facts.expr);
    if (!elements || !facts.type.ranked || result->node->is("If") ||
        std::count(elements->begin(), elements->end(), Dimension{}) != 0) {
      return result;
    }
    const tensor::Type key{facts.type.element, std::move(*elements), !facts.type.shape.empty()};
    if (const auto first = sizes_.find(key); first != sizes_.end()) {
      return first->second == result ? first->second
                                     : context_.noting("shapes folded", first->second);
    }
    if (result->node->depth == 0) sizes_.emplace(key, result);
    return result;
  }

  Context& context_;
  std::unordered_map<Identity, std::size_t> readers_;
  Merger merge_{context_.opset};
  std::unordered_map<Ref<Node>, Ref<Graph>> inlined_;
  std::unordered_map<Ref<Node>, bool> foldable_;
  std::unordered_map<tensor::Type, Value, Hash> sizes_;
};

}  // namespace

Ref<Graph> simplify(Context& context, const Ref<Graph>& graph) {
  Simplifier simplifier{context, graph};
  return rewrite(graph, [&](const Ref<>& part) { return simplifier(part); });
}

}  // namespace pleach::onnx
