#include "onnx/inference.hpp"

#include <pleach/tensor/dsl.hpp>
#include <pleach/tensor/infer.hpp>

#include "onnx/data.hpp"
#include "onnx/foreign_shapes.hpp"
#include "onnx/purity.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

namespace pleach::onnx {
namespace {

using tensor::ElementType;
using tensor::Expr;

constexpr ElementType guess = ElementType::float32;

// Where a result seems to be float32, it has the real type of the input that it takes after.
std::int32_t element_of(const Node& node, std::size_t index, ElementType inferred,
                        const std::vector<const Facts*>& inputs) {
  if (node.is("If")) {
    const std::int32_t first = inputs[1 + index]->element;
    return first == inputs[1 + node.output_count + index]->element ? first : 0;
  }
  if ((node.is("LayerNormalization") && index > 0) || node.type.ends_with("uantizeLinear") ||
      node.is("OneHot") || node.is("CastLike"))
    return static_cast<std::int32_t>(inferred);
  const auto model = std::find_if(inputs.begin(), inputs.end(),
                                  [](const Facts* input) { return input->type.element == guess; });
  const bool takes_after = inferred == guess && model != inputs.end() && !node.is("Cast");
  return takes_after ? (*model)->element : static_cast<std::int32_t>(inferred);
}

// Forms whose shape differs between runtimes and the specification. Nothing may rest on it.
bool is_disputed(const Node& node) {
  const auto any_of = [](const tensor::Integers& list, auto test) {
    return std::any_of(list.begin(), list.end(), test);
  };
  if (node.is("Squeeze")) {
    const std::optional<tensor::Integers> axes = list_in(node, "axes", 1);
    return axes && axes->empty();
  }
  const auto list = [&](std::string_view name, std::size_t index) {
    return list_in(node, name, index).value_or(tensor::Integers{});
  };
  if (node.is("Slice")) {
    return any_of(list("steps", 4), [](std::int64_t step) { return step < 0; }) &&
           any_of(list("ends", 2),
                  [](std::int64_t end) { return end >= std::numeric_limits<std::int32_t>::max(); });
  }
  const auto* padding = node.find<std::string>("auto_pad");
  return (node.is("MaxPool") || node.is("AveragePool")) && padding != nullptr &&
         *padding != "NOTSET" &&
         (is_set(node, "ceil_mode") ||
          any_of(list("dilations", 1), [](std::int64_t step) { return step != 1; }));
}

// Whether a window over a constant may leave some of it over at the ends. Runtimes and ONNX's
// reference then agree on its shape but not on where it starts, so it must not be folded.
bool has_disputed_values(const Node& node, const std::vector<const Facts*>& inputs) {
  const auto* padding = node.find<std::string>("auto_pad");
  const auto* strides = node.find<tensor::Integers>("strides");
  if (padding == nullptr || !padding->starts_with("SAME") || strides == nullptr) return false;
  if (!is<tensor::Constant>(inputs.front()->expr)) return false;
  const auto* listed = node.find<tensor::Integers>("kernel_shape");
  const std::vector<tensor::Dimension> kernel =
      listed != nullptr ? std::vector<tensor::Dimension>(listed->begin(), listed->end())
                        : inputs.at(1)->type.shape;
  const auto is_outrun = [](std::int64_t stride, const tensor::Dimension& size) {
    return std::holds_alternative<std::int64_t>(size) && stride > std::get<std::int64_t>(size);
  };
  return std::mismatch(strides->rbegin(), strides->rend(), kernel.rbegin(), kernel.rend(),
                       std::not_fn(is_outrun))
             .first != strides->rend();
}

// `inferred`, with what it lacks taken from `declared`. A declaration that contradicts it is stale.
tensor::Type completed(const tensor::Type& inferred, tensor::Type declared) {
  if (!inferred.ranked) return declared.ranked ? declared : inferred;
  if (!declared.ranked || declared.shape.size() != inferred.shape.size()) return inferred;
  for (std::size_t axis = 0; axis < inferred.shape.size(); ++axis) {
    const tensor::Dimension& known = inferred.shape[axis];
    tensor::Dimension& stated = declared.shape[axis];
    const bool are_fixed =
        std::holds_alternative<std::int64_t>(known) && std::holds_alternative<std::int64_t>(stated);
    if (are_fixed && known != stated) return inferred;
    if (!std::holds_alternative<tensor::Unknown>(known)) stated = known;
  }
  return declared;
}

// A sparse attribute that would take far more memory when dense than it does in the file, or null.
const Data* large_sparse_in(const Node& node) {
  constexpr double most_elements = 64;
  for (const auto& [name, setting] : node.attributes) {
    const auto* data = std::get_if<Data>(&setting);
    if (data == nullptr || !data->indices) continue;
    double count = 1;
    for (const std::int64_t size : data->shape) count *= static_cast<double>(size);
    if (count > most_elements) return data;
  }
  return nullptr;
}

}  // namespace

Inference::Inference(std::int64_t opset, Declarations declared)
    : lowering_{engine_.factory(), opset, tensor::standard_operators(), inlining_},
      declared_{std::move(declared)} {}

const Facts& Inference::of(const Value& value) {
  if (const auto known = facts_.find(value); known != facts_.end()) return known->second;
  const auto is_new = [&](const Ref<>& part) { return !facts_.contains(part); };
  for (const Ref<>& part : post_order({value}, is_new)) add(part);
  return facts_.at(value);
}

void Inference::add(const Ref<>& part) {
  if (const auto input = as<Input>(part)) {
    Facts& facts = facts_[part] = stand_in(input->type);
    facts.is_exact = runnable_element(facts.element).has_value();
  } else if (const auto fixed = as<Initializer>(part)) {
    const Data& data = fixed->data;
    if (!is_dense_and_runnable(data)) {
      facts_[part] = stand_in({guess, {data.shape.begin(), data.shape.end()}}, data.element);
      return;
    }
    const tensor::Tensor value = to_tensor(data);
    facts_[part] = {constant(lowering_.nodes, value), type_of(value), data.element, true};
  } else if (facts_.try_emplace(part).second && is<Node>(part)) {
    add_results(cast<Node>(part));
  }
}

void Inference::add_results(const Ref<Node>& node) {
  const auto* target = node->is("Cast") ? node->find<std::int64_t>("to") : nullptr;
  const auto element = static_cast<std::int32_t>(target != nullptr ? *target : 0);
  if (element != 0 && !runnable_element(element) && node->inputs.size() == 1) {
    facts_[result_of(node)] = stand_in(facts_.at(node->inputs[0]).type, element);
  } else if (const Data* sparse = large_sparse_in(*node)) {
    const tensor::Type type{guess, {sparse->shape.begin(), sparse->shape.end()}};
    if (node->is("Constant")) facts_[result_of(node)] = stand_in(type, sparse->element);
  } else if (is_pure(*node, lowering_.opset) && !is_disputed(*node)) {
    infer_results(node);
  } else if (node->output_count != 0) {
    add_foreign(node);
  }
  for (std::uint32_t index = 0; index < node->output_count; ++index) {
    const Value result = result_of(node, index);
    Facts& facts = facts_[result];
    const std::string refusal = std::move(facts.refusal);
    if (!facts.expr) facts = stand_in(DeclaredType{});
    if (const DeclaredType* declared = declared_ ? declared_(result) : nullptr)
      complete(facts, *declared);
    if (!declared_) name_open_sizes(facts);
    facts.refusal = refusal;
  }
}

void Inference::add_foreign(const Ref<Node>& node) {
  std::vector<tensor::Type> inputs;
  for (const Value& input : node->inputs)
    inputs.push_back(is<Omitted>(input) ? tensor::Type{.ranked = false} : facts_.at(input).type);
  if (auto shape = foreign_shape(*node, inputs)) {
    facts_[result_of(node)] = stand_in(
        {guess, std::move(*shape)}, keeps_element(*node) ? facts_.at(node->inputs[0]).element : 0);
  }
}

// A size that nothing tells is still one size, wherever it is read.
void Inference::name_open_sizes(Facts& facts) {
  tensor::Type named = facts.type;
  for (tensor::Dimension& size : named.shape) {
    if (size == tensor::Dimension{}) size = tensor::symbol(lowering_.nodes, fresh_name());
  }
  if (named == facts.type) return;
  facts.expr = variable(lowering_.nodes, fresh_name(), named);
  facts.type = std::move(named);
}

void Inference::complete(Facts& facts, const DeclaredType& declared) {
  if (!declared.containers.empty()) return;
  tensor::Type type = completed(facts.type, lowering_.lower(declared, facts.type.element));
  const std::int32_t element = facts.element != 0 ? facts.element : declared.element;
  if (type != facts.type || element != facts.element) facts = stand_in(std::move(type), element);
}

void Inference::infer_results(const Ref<Node>& node) {
  std::vector<const Facts*> inputs;
  std::vector<Expr> results;
  try {
    results = lowering_.lower(
        *node, [&](const Value& input) { return inputs.emplace_back(&facts_.at(input))->expr; });
  } catch (const Error&) {
    return;  // It has a form that Pleach does not implement.
  }
  // A stand-in's element type would decide more here than that of a result.
  const auto is_guessed = [](const Facts* input) { return !runnable_element(input->element); };
  if ((node->is("OneHot") || node->is("CastLike") || node->is("DequantizeLinear")) &&
      std::any_of(inputs.begin(), inputs.end(), is_guessed))
    return;
  const bool is_exact =
      std::all_of(inputs.begin(), inputs.end(), [](const Facts* input) { return input->is_exact; });
  try {
    for (std::uint32_t index = 0; index < results.size(); ++index) {
      tensor::Type type = engine_.get<tensor::infer_type>(results[index]);
      const std::int32_t element = element_of(*node, index, type.element, inputs);
      facts_[result_of(node, index)] =
          has_disputed_values(*node, inputs)
              ? stand_in(std::move(type), element)
              : Facts{results[index], std::move(type), element, is_exact};
    }
  } catch (const Error& error) {
    // Runtimes accept a pool whose window is larger than its input.
    if (node->type.ends_with("Pool")) return;
    if (is_exact || declared_) facts_[result_of(node)].refusal = error.what();
  }
}

Facts Inference::stand_in(const DeclaredType& declared) {
  if (!declared.containers.empty()) return stand_in({.ranked = false}, 0);
  tensor::Type type = lowering_.lower(declared, guess);
  for (tensor::Dimension& dimension : type.shape) {
    if (!declared_ && !std::holds_alternative<std::int64_t>(dimension)) {
      dimension = tensor::symbol(lowering_.nodes, fresh_name());
    }
  }
  return stand_in(std::move(type), declared.element);
}

Facts Inference::stand_in(tensor::Type type, std::int32_t element) {
  type.element = runnable_element(element).value_or(guess);
  return {variable(lowering_.nodes, fresh_name(), type), type, element};
}

}  // namespace pleach::onnx
