#include <pleach/tensor/operator.hpp>

#include "support/errors.hpp"
#include "tensor/call.hpp"
#include "tensor/choice.hpp"
#include "tensor/definitions.hpp"
#include "tensor/widening.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace pleach::tensor {
namespace {

constexpr std::array<const char*, std::variant_size_v<Attribute>> attribute_type_names = {
    "an integer",         "a float",          "a string",         "a tensor",
    "a list of integers", "a list of floats", "a list of strings"};

void check_count(std::size_t count, const Arity& arity, std::string_view noun) {
  if (count >= arity.least && count <= arity.most) return;
  const bool few = count < arity.least;
  const char* bound = arity.least == arity.most ? "" : few ? "at least " : "at most ";
  throw Error(std::string{"it has "} + bound +
              support::counted(few ? arity.least : arity.most, noun) + ", not " +
              std::to_string(count));
}

std::vector<Tensor> checked(std::vector<Tensor> values, const std::vector<Type>& types) {
  check_count(values.size(), {types.size()}, "output");
  for (std::size_t index = 0; index != types.size(); ++index) {
    if (!fits(values[index], types[index])) {
      throw Error("output " + std::to_string(index) + " is " + to_string(type_of(values[index])) +
                  ", not " + to_string(types[index]));
    }
  }
  return values;
}

void refuse_huge(const Tensor& value) {
  if (value.element_type() != ElementType::uint64) return;
  const std::span<const std::int64_t> all = raw<std::int64_t>(value);
  if (std::any_of(all.begin(), all.end(), [](std::int64_t each) { return each < 0; })) {
    throw Error("it computes with a uint64 only below 2^63");
  }
}

}  // namespace

const Parameter* Operator::parameter(std::string_view attribute) const noexcept {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const Parameter& each) { return each.name == attribute; });
  return found == attributes.end() ? nullptr : &*found;
}

void Operator::check(const Operation& operation) const {
  check_count(operation.inputs.size(), inputs, "input");
  check_count(operation.output_count, outputs, "output");
  if (!is_pure && !operation.identity)
    throw Error("it is not pure, so each call needs an identity");
  for (const auto& [attribute, value] : operation.attributes) {
    const Parameter* known = parameter(attribute);
    if (known == nullptr) throw Error("the attribute " + to_text(attribute) + " is not supported");
    if (const auto wanted = static_cast<std::size_t>(known->type); value.index() != wanted) {
      throw Error("the attribute " + known->name + " must be " + attribute_type_names.at(wanted) +
                  ", not " + attribute_type_names.at(value.index()));
    }
  }
}

std::vector<Tensor> Operator::run(const Operation& operation, const std::vector<Tensor>& values,
                                  std::size_t max_result) const {
  return detail::Call{*this, operation, max_result}.run(values);
}

std::vector<Tensor> detail::Call::run(const std::vector<Tensor>& values) const {
  const auto place = [&] {
    const auto text = [](const Tensor& value) { return to_string(type_of(value)); };
    return printable(definition.name) + '(' + support::joined(values, text) + ')';
  };
  return support::located(place, [&] {
    if (!definition.is_choice) check_runnable(definition);
    std::vector<Operand> known;
    known.reserve(values.size());
    for (const Tensor& value : values) known.push_back({type_of(value), value});
    const Operands operands{definition, operation, std::move(known)};

    const std::vector<Type> types = apply_type_rule(definition, operands);
    if (definition.is_choice) {
      check_choice(definition, operation);
      const auto chosen =
          std::span{values}.subspan(first_chosen(operation, values[0]), types.size());
      return std::vector<Tensor>(chosen.begin(), chosen.end());
    }
    if (definition.procedure != nullptr)
      return checked(definition.procedure(operands, max_result), types);
    Results results{types, max_result, arena};
    if (!results.empty()) {
      definition.is_view ? results.share(operands[0]) : run_kernel(operands, results);
    }
    return results.finish();
  });
}

void detail::Call::run_kernel(const Operands& in, Results& out) {
  const Operator& definition = *in.definition_;
  const auto is_narrow = [](const auto& typed) { return widened(typed.element) != typed.element; };
  if (!definition.widens ||
      (std::none_of(in.inputs_.begin(), in.inputs_.end(),
                    [&](const Operand& each) { return is_narrow(each.type); }) &&
       std::none_of(out.slots_.begin(), out.slots_.end(), is_narrow))) {
    return definition.kernel(in, out);
  }
  Operands wide_in = in;
  wide_in.unwidened_ = &in;
  for (std::size_t index = 0; index != in.size(); ++index) {
    refuse_huge(in[index]);
    Operand& operand = wide_in.inputs_[index];
    operand.type.element = widened(operand.type.element);
    operand.value = converted(in[index], operand.type.element);
  }
  std::vector<Type> types;
  for (const Results::Slot& slot : out.slots_)
    types.push_back({widened(slot.element), {slot.shape.begin(), slot.shape.end()}});
  Results wide_out{types, out.max_result_};
  definition.kernel(wide_in, wide_out);
  const std::vector<Tensor> values = wide_out.finish();
  for (std::size_t index = 0; index != values.size(); ++index) {
    convert(values[index], out.slots_[index].element, out.bytes(index));
  }
}

Tensor detail::Call::build(const Type& type, std::size_t max_result,
                           const std::function<void(std::span<std::byte>)>& fill) {
  Results results{{type}, max_result};
  if (!results.empty()) fill(results.bytes());
  return results.finish().front();
}

void check_choice(const Operator& definition, const Operation& operation) {
  definition.check(operation);
  check_count(operation.inputs.size(), {1 + 2 * std::size_t{operation.output_count}}, "input");
}

std::size_t first_chosen(const Operation& operation, const Tensor& condition) {
  if (condition.element_type() != ElementType::boolean || condition.bytes().size() != 1) {
    throw Error("the condition must be one bool, not " + to_string(type_of(condition)));
  }
  return condition.elements<bool>()[0] ? 1 : 1 + std::size_t{operation.output_count};
}

Operands::Operands(const Operator& definition, const Operation& operation,
                   std::vector<Operand> inputs)
    : definition_{&definition}, operation_{&operation}, inputs_{std::move(inputs)} {
  definition.check(operation);
  check_count(inputs_.size(), {operation.inputs.size()}, "input");
}

const Tensor& Operands::operator[](std::size_t index) const {
  const std::optional<Tensor>& value = at(index).value;
  if (!value) throw Error("the value of input " + std::to_string(index) + " is not known");
  return *value;
}

const Operand& Operands::at(std::size_t index) const {
  if (index >= inputs_.size()) throw Error("there is no input " + std::to_string(index));
  return inputs_[index];
}

const Attribute* Operands::lookup(std::string_view name) const noexcept {
  const Attributes& given = operation_->attributes;
  if (const auto found = given.find(name); found != given.end()) return &found->second;
  const Parameter* parameter = definition_->parameter(name);
  return parameter != nullptr && parameter->fallback ? &*parameter->fallback : nullptr;
}

}  // namespace pleach::tensor
