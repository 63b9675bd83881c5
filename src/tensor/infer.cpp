#include "tensor/infer.hpp"

#include "support/errors.hpp"
#include "tensor/definitions.hpp"
#include "tensor/known_values.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>

// A shared node has many paths, so its type cannot carry one. A refusal travels up as a value that
// names the node, and only the query that was asked looks for the way to it, once.

namespace pleach::tensor {
namespace {

// What is known of each output, or else the first node at or below this one that has no type, and
// why.
struct Typing {
  std::vector<Operand> outputs = {};
  Expr culprit = {};
  std::string subject = {};
  std::string cause = {};
  // Whether the operator or an attribute is foreign, so that the culprit may be valid elsewhere.
  bool is_foreign = false;

  friend bool operator==(const Typing& a, const Typing& b) {
    const auto same = [](const Operand& x, const Operand& y) {
      return x.type == y.type && x.value == y.value && x.elements == y.elements;
    };
    return std::equal(a.outputs.begin(), a.outputs.end(), b.outputs.begin(), b.outputs.end(),
                      same) &&
           a.culprit == b.culprit && a.subject == b.subject && a.cause == b.cause &&
           a.is_foreign == b.is_foreign;
  }
};

Typing type_outputs(Query& q, const Ref<Operation>& operation);

Typing type_output(Query& q, const Expr& expr, const Ref<Operation>& operation, std::size_t index) {
  const Typing& all = q.get<type_outputs>(operation);
  if (all.culprit) return all;
  if (index < all.outputs.size()) return {.outputs = {all.outputs[index]}};
  return {.culprit = expr,
          .subject = printable(operation->name),
          .cause = "this call has no output " + std::to_string(index)};
}

Typing type_expression(Query& q, const Expr& expr) {
  return match(
      expr, [](const Variable& variable) { return Typing{.outputs = {Operand{variable.type}}}; },
      [](const Constant& constant) {
        return Typing{.outputs = {Operand{type_of(constant.value), constant.value}}};
      },
      [&](const Operation&) { return type_output(q, expr, cast<Operation>(expr), 0); },
      [&](const Output& output) { return type_output(q, expr, output.operation, output.index); });
}

Typing type_each(Query& q, std::span<const Expr> exprs) {
  Typing all;
  all.outputs.reserve(exprs.size());
  for (const Expr& expr : exprs) {
    Typing typing = type_expression(q, expr);
    if (typing.culprit) return typing;
    all.outputs.push_back(std::move(typing.outputs.front()));
  }
  return all;
}

// Whether the operation has the form that `Operator::is_choice` describes.
bool is_choice(Query& q, const Operation& operation) {
  if (operation.inputs.size() != 1 + 2 * std::size_t{operation.output_count}) return false;
  const Operator* defined = q.find<Definition>(operation.name);
  const Operator* definition = defined != nullptr ? defined : built_in(operation.name);
  return definition != nullptr && definition->is_choice;
}

std::optional<bool> truth_of(const std::optional<Tensor>& value) {
  if (!value || value->element_type() != ElementType::boolean || value->bytes().size() != 1) {
    return std::nullopt;
  }
  return value->elements<bool>()[0];
}

// What may be said of a branch that has no type, from the other. If it can only fail, the result is
// the other's; if it is foreign, it may have any shape.
std::vector<Operand> stand_ins(const Typing& failed, const Typing& other) {
  std::vector<Operand> operands;
  for (const Operand& each : other.outputs) {
    operands.push_back({failed.is_foreign ? Type{each.type.element, {}, false} : each.type});
  }
  return operands;
}

// The operands of a choice. A branch that is known to be taken stands for both.
Typing type_branches(Query& q, const Operation& operation) {
  const std::span<const Expr> inputs = operation.inputs;
  Typing all = type_each(q, inputs.first(1));
  if (all.culprit) return all;
  const std::optional<bool> holds = truth_of(all.outputs.front().value);
  const std::span<const Expr> then_values = inputs.subspan(1, operation.output_count);
  const std::span<const Expr> else_values = inputs.last(operation.output_count);
  Typing first = type_each(q, holds.value_or(true) ? then_values : else_values);
  Typing second = holds ? first : type_each(q, else_values);
  if (first.culprit && second.culprit) return second.is_foreign ? second : first;
  if (first.culprit) first.outputs = stand_ins(first, second);
  if (second.culprit) second.outputs = stand_ins(second, first);
  all.outputs.insert(all.outputs.end(), first.outputs.begin(), first.outputs.end());
  all.outputs.insert(all.outputs.end(), second.outputs.begin(), second.outputs.end());
  return all;
}

Typing type_outputs(Query& q, const Ref<Operation>& operation) {
  const bool chooses = is_choice(q, *operation);
  Typing inputs = chooses ? type_branches(q, *operation) : type_each(q, operation->inputs);
  if (inputs.culprit) return inputs;
  bool is_foreign = true;
  try {
    const Operator& definition = operator_named(q, operation->name);
    const Operands operands{definition, *operation, inputs.outputs};
    is_foreign = false;
    Typing typing;
    for (Type& type : apply_type_rule(definition, operands)) {
      typing.outputs.push_back({std::move(type)});
    }
    if (chooses && truth_of(operands.at(0).value)) {
      std::copy_n(inputs.outputs.begin() + 1, typing.outputs.size(), typing.outputs.begin());
    } else {
      add_known_values(definition, *operation, operands, typing.outputs);
    }
    return typing;
  } catch (const Error& error) {
    const auto text = [](const Operand& input) { return to_string(input.type); };
    return {
        .culprit = operation,
        .subject = printable(operation->name) + '(' + support::joined(inputs.outputs, text) + ')',
        .cause = error.what(),
        .is_foreign = is_foreign};
  }
}

std::optional<Operand> known_of(Query& q, const Expr& expr) {
  Typing typing = type_expression(q, expr);
  if (typing.culprit) return std::nullopt;
  return std::move(typing.outputs.front());
}

// The first way to `target`, which must be under `root`. No node is entered twice.
Path path_to(const Ref<>& root, const Ref<>& target) {
  Cursor cursor{root};
  std::unordered_set<Ref<>> seen;
  for (bool more = true; more && cursor.node() != target;) {
    more = seen.insert(cursor.node()).second ? cursor.next() : cursor.skip();
  }
  return cursor.path();
}

// The path's text, without the middle of a long one.
std::string abridged(const Path& path) {
  constexpr std::size_t kept = 60;
  const std::string& text = path.text();
  if (text.size() <= 3 * kept) return text;
  return text.substr(0, text.rfind('.', kept)) + " ... " +
         text.substr(text.find('.', text.size() - kept) + 1);
}

Type type_under(Query& q, const Ref<>& root, const Expr& expr) {
  Typing typing = type_expression(q, expr);
  if (!typing.culprit) return std::move(typing.outputs.front().type);
  const Path path = path_to(root, typing.culprit);
  throw Error(typing.subject + " at " + (path.empty() ? "the root" : abridged(path)) + ": " +
              typing.cause);
}

}  // namespace

Type infer_type(Query& q, const Expr& expr) { return type_under(q, expr, expr); }

std::optional<Type> try_infer_type(Query& q, const Expr& expr) {
  const std::optional<Operand> known = known_of(q, expr);
  return known ? std::optional{known->type} : std::nullopt;
}

std::optional<Tensor> infer_value(Query& q, const Expr& expr) {
  const std::optional<Operand> known = known_of(q, expr);
  return known ? known->value : std::nullopt;
}

std::optional<std::vector<Dimension>> infer_elements(Query& q, const Expr& expr) {
  const std::optional<Operand> known = known_of(q, expr);
  if (!known || known->type.element == ElementType::boolean) return std::nullopt;
  return elements_of(*known);
}

Expr chosen_value(Query& q, const Ref<Operation>& operation, std::size_t index) {
  if (!is_choice(q, *operation) || index >= operation->output_count) return {};
  const std::optional<bool> holds = truth_of(infer_value(q, operation->inputs.front()));
  if (!holds) return {};
  return operation->inputs[1 + index + (*holds ? 0 : operation->output_count)];
}

void check_types(Query& q, const Ref<Function>& function) {
  for (const Expr& output : function->outputs) type_under(q, function, output);
}

}  // namespace pleach::tensor
