#include "onnx/model.hpp"

#include <pleach/tensor/dsl.hpp>

#include "onnx/data.hpp"
#include "onnx/data_text.hpp"
#include "onnx/lowering.hpp"
#include "onnx/opset/opset.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace pleach::onnx {
namespace {

using tensor::Expr;

void find_missing(const NodeView& parts, const Lowering& lowering, std::set<std::string>& missing,
                  std::vector<const LocalFunction*>& called) {
  if (lowering.opset < 0 || lowering.opset > newest_opset) {
    throw Error("opset " + std::to_string(lowering.opset) + " is not supported; 1 to " +
                std::to_string(newest_opset) + " are");
  }
  for (const Ref<>& part : parts) {
    const auto node = as<Node>(part);
    if (node && !lowering.knows(*node)) missing.insert(operator_name(*node));
    if (const LocalFunction* function = node ? lowering.function_for(*node) : nullptr)
      called.push_back(function);
  }
}

void check_supported(const NodeView& parts, const Lowering& lowering) {
  std::set<std::string> missing;
  std::vector<const LocalFunction*> called;
  find_missing(parts, lowering, missing, called);
  for (std::unordered_set<const LocalFunction*> seen; !called.empty();) {
    const LocalFunction& function = *called.back();
    called.pop_back();
    if (!seen.insert(&function).second) continue;
    find_missing(
        post_order(function.body),
        {lowering.nodes, standard_opset(function.opsets), lowering.operators, lowering.inlining},
        missing, called);
  }
  if (!missing.empty()) {
    throw Error((missing.size() == 1 ? "unsupported operator: " : "unsupported operators: ") +
                support::joined(missing, printable));
  }
}

// What a sparse tensor stands for is computed, and so is limited as a result is.
void check_dense_size(const Data& data, std::size_t max_result) {
  const auto element = runnable_element(data.element);
  if (data.indices && element && byte_count(*element, data.shape) > max_result) {
    throw Error("the " + type_text(data) + " is over the limit of " +
                support::counted(max_result, "byte") + " when dense; raise it with --max-result");
  }
}

tensor::Tensor to_bounded_tensor(const Data& data, std::size_t max_result) {
  check_dense_size(data, max_result);
  return to_tensor(data);
}

Ref<tensor::Variable> to_variable(const Input& input, const Lowering& lowering,
                                  std::size_t max_result) {
  const auto element = runnable_element(input.type.element);
  if (!element || !input.type.containers.empty()) {
    throw Error("the type " + type_text(input.type) + " is not supported");
  }
  tensor::Variable variable{input.name, lowering.lower(input.type, *element)};
  if (input.fallback) variable.fallback = to_bounded_tensor(*input.fallback, max_result);
  return lowering.nodes.make(std::move(variable));
}

// A constant, or an input with a default, that has `value` in place of its own.
Expr holding(const Expr& old, tensor::Tensor value) {
  const auto input = as<tensor::Variable>(old);
  const tensor::Type type = type_of(input ? *input->fallback : cast<tensor::Constant>(old)->value);
  if (!fits(value, type)) {
    throw Error("its value must be " + to_string(type) + ", not " + to_string(type_of(value)));
  }
  if (input) return with(input, &tensor::Variable::fallback, std::move(value));
  return constant(old.factory(), std::move(value));
}

// Whether a part is an initializer of the main graph, or an input with a default, of this name.
bool is_initializer(const Ref<>& part, std::string_view name) {
  if (const auto fixed = as<Initializer>(part)) return fixed->depth == 0 && fixed->name == name;
  const auto input = as<Input>(part);
  return input && input->fallback && input->name == name;
}

// A document, with the parts of its main graph numbered so that each comes after those it reads.
struct Original {
  Original(const Document& document, const tensor::Operators& operators)
      : document{document},
        operators{operators},
        graph{detail::Contents::of(document).root->graph},
        opset{standard_opset(detail::Contents::of(document).root->opsets)},
        parts{post_order(graph)} {
    numbers.reserve(parts.size());
    for (const Ref<>& part : parts) {
      for (const Ref<>& child : children(part)) {
        reads.emplace_back(numbers.size(), numbers.at(child));
      }
      numbers.emplace(part, numbers.size());
    }
  }

  Document document;
  tensor::Operators operators;
  Ref<Graph> graph;
  std::int64_t opset;
  NodeView parts;
  std::unordered_map<Ref<>, std::size_t> numbers;
  // Each reader, in order, with each part that it reads.
  std::vector<std::pair<std::size_t, std::size_t>> reads;
};

}  // namespace

// The expression for each value of a document. Equal values are one expression, so an edit of one
// of them has to start from the document, where they are apart.
class detail::Translation {
 public:
  Translation(Factory& nodes, const Document& document, const tensor::Operators& operators,
              std::size_t max_result)
      : original_{std::make_shared<const Original>(document, operators)},
        max_result_{max_result},
        lowered_(original_->parts.size()) {
    Inlining inlining{&*root()};
    const Lowering lowering{nodes, original_->opset, original_->operators, inlining};
    check_supported(original_->parts, lowering);
    if (original_->graph->outputs.empty()) throw Error("the graph has no outputs");
    for (const Ref<Input>& input : original_->graph->inputs) {
      lowered_[original_->numbers.at(input)] = support::about(
          "input", input->name, [&] { return to_variable(*input, lowering, max_result); });
    }
    for (const Ref<>& part : original_->parts) {
      if (const auto node = as<Node>(part)) {
        const std::size_t before = inlining.nodes_inlined;
        lower(lowering, node);
        operator_count_ +=
            node->is("Loop") ? 1 : std::max<std::size_t>(inlining.nodes_inlined - before, 1);
      }
    }
    make_function(nodes);
  }

  void replace(std::string_view name, tensor::Tensor value) {
    Factory& nodes = function_.factory();
    const NodeView& parts = original_->parts;
    const auto* target = std::find_if(
        parts.begin(), parts.end(), [&](const Ref<>& part) { return is_initializer(part, name); });
    if (target == parts.end()) throw Error("there is no initializer " + to_text(name));
    const Expr old = expr_of(nodes, cast<Value>(*target));
    lowered_[target - parts.begin()] = support::about(
        "initializer", std::string{name}, [&] { return holding(old, std::move(value)); });

    Inlining inlining{&*root()};
    const Lowering lowering{nodes, original_->opset, original_->operators, inlining};
    std::vector<bool> changed(parts.size());
    changed[target - parts.begin()] = true;
    for (const auto& [reader, read] : original_->reads) {
      if (!changed[read] || changed[reader]) continue;
      changed[reader] = true;
      if (const auto node = as<Node>(parts[reader])) lower(lowering, node);
    }
    make_function(nodes);
  }

  const Ref<tensor::Function>& function() const { return function_; }
  const Ref<Root>& root() const { return Contents::of(original_->document).root; }

  // The main graph's values by name. An initializer that nothing reads is left out.
  std::unordered_map<std::string_view, Expr> values() const {
    std::unordered_map<std::string_view, Expr> found;
    const auto add = [&](const Value& value, const Expr& expr) {
      if (expr && depth_of(value) == 0 && !name_of(value).empty())
        found.emplace(name_of(value), expr);
    };
    for (std::size_t number = 0; number < lowered_.size(); ++number)
      add(as<Value>(original_->parts[number]), lowered_[number]);
    for (const auto& [value, expr] : unread_) add(value, expr);
    return found;
  }

  // A node may become several operations. Those under its results are its own, unless a node
  // before it has them.
  Ref<Node> origin_of(const Ref<tensor::Operation>& operation) const {
    std::unordered_set<Ref<>> seen;
    for (std::size_t number = 0; number < lowered_.size(); ++number) {
      const auto result = as<Result>(original_->parts[number]);
      if (!result || !lowered_[number]) continue;
      post_order({lowered_[number]}, [&](const Ref<>& part) { return seen.insert(part).second; });
      if (seen.contains(operation)) return result->node;
    }
    return {};
  }

  static Model model_of(const std::shared_ptr<const Translation>& self) {
    Model model{self->function_, {}, self->operator_count_, self};
    for (const Output& output : self->original_->graph->outputs) {
      model.output_names.push_back(output.name);
    }
    return model;
  }

 private:
  // An initializer is lowered only if something reads it.
  Expr expr_of(Factory& nodes, const Value& value) {
    Expr& known = lowered_[original_->numbers.at(value)];
    if (known) return known;
    const auto fixed = as<Initializer>(value);
    if (!fixed)
      throw Error("the input " + to_text(name_of(value)) + " of a subgraph is not supported");
    return known = support::about("initializer", fixed->name, [&] {
             return constant(nodes, to_bounded_tensor(fixed->data, max_result_));
           });
  }

  // What is within a Loop is lowered with it.
  void lower(const Lowering& lowering, const Ref<Node>& node) {
    if (node->origin.is_sealed) return;
    const auto results = [&] {
      for (const auto& [name, setting] : node->attributes) {
        if (const auto* data = std::get_if<Data>(&setting)) check_dense_size(*data, max_result_);
      }
      return lowering.lower(*node,
                            [&](const Value& each) { return expr_of(lowering.nodes, each); });
    };
    std::uint32_t index = 0;
    for (Expr& result : support::located([&] { return describe(*node); }, results)) {
      const Value value = result_of(node, index++);
      const auto used = original_->numbers.find(value);
      (used != original_->numbers.end() ? lowered_[used->second] : unread_[value]) =
          std::move(result);
    }
  }

  void make_function(Factory& nodes) {
    tensor::Function function;
    for (const Ref<Input>& input : original_->graph->inputs) {
      function.inputs.push_back(cast<tensor::Variable>(expr_of(nodes, input)));
    }
    for (const Output& output : original_->graph->outputs) {
      function.outputs.push_back(expr_of(nodes, output.value));
    }
    function_ = nodes.make(std::move(function));
  }

  std::shared_ptr<const Original> original_;
  std::size_t max_result_;
  std::vector<Expr> lowered_;  // by the number of a part
  std::unordered_map<Value, Expr> unread_;
  Ref<tensor::Function> function_;
  std::size_t operator_count_ = 0;
};

Model to_model(Factory& nodes, const Document& document, const tensor::Operators& operators,
               std::size_t max_result) {
  return detail::Translation::model_of(
      std::make_shared<const detail::Translation>(nodes, document, operators, max_result));
}

std::string describe_origin(const Model& model, const Ref<tensor::Operation>& operation) {
  const Ref<Node> node = model.translation ? model.translation->origin_of(operation) : Ref<Node>{};
  return node ? describe(*node) : "";
}

static const detail::Translation& translation_of(const Model& model) {
  if (!model.translation || model.translation->function() != model.function) {
    throw Error(
        "this model's function does not come from its file; do this first, and "
        "change the function afterwards");
  }
  return *model.translation;
}

const Ref<Root>& root_of(const Model& model) { return translation_of(model).root(); }

Model with_outputs(const Model& model, const std::vector<std::string>& names) {
  const std::unordered_map<std::string_view, Expr> values = translation_of(model).values();
  std::unordered_set<std::string_view> listed(model.output_names.begin(), model.output_names.end());
  Model wider = model;
  tensor::Function function = *model.function;
  for (const std::string& name : names) {
    const auto found = values.find(name);
    if (found == values.end())
      throw Error("the main graph has no value " + quoted_name(name) +
                  "; `pleach show` lists them");
    if (!listed.insert(name).second) continue;
    function.outputs.push_back(found->second);
    wider.output_names.push_back(name);
  }
  wider.function = model.function.factory().make(std::move(function));
  return wider;
}

Model with_initializer(const Model& model, std::string_view name, tensor::Tensor value) {
  auto edited = std::make_shared<detail::Translation>(translation_of(model));
  edited->replace(name, std::move(value));
  return detail::Translation::model_of(edited);
}

Model read_model(Factory& nodes, const std::filesystem::path& file,
                 const tensor::Operators& operators, std::size_t max_result) {
  const Document document = read_document(file);
  return support::about_file(file,
                             [&] { return to_model(nodes, document, operators, max_result); });
}

}  // namespace pleach::onnx
