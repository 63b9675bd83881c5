#pragma once

#include "tensor/call.hpp"

#include <functional>

namespace pleach::tensor::operators {

/// For a kernel that is made of other operators. Each value is held to the limit on a result.
class Steps {
 public:
  explicit Steps(std::size_t max_result) : max_result_{max_result} {}
  explicit Steps(const Results& out) : Steps{detail::Call::limit_of(out)} {}

  /// The output of a standard operator.
  Tensor operator()(const char* name, const std::vector<Tensor>& inputs,
                    Attributes attributes = {}) const {
    const Operation operation{name, std::vector<Expr>(inputs.size()), std::move(attributes)};
    return standard_operators().at(name).run(operation, inputs, max_result_).front();
  }

  Tensor cast(const Tensor& value, ElementType to) const {
    return (*this)("Cast", {value}, {{"to", static_cast<std::int64_t>(to)}});
  }

  /// A tensor whose every byte `fill` writes. That is not called if there are none.
  Tensor build(ElementType element, const Shape& shape,
               const std::function<void(std::span<std::byte>)>& fill) const {
    return detail::Call::build({element, {shape.begin(), shape.end()}}, max_result_, fill);
  }

  /// The type of a standard operator's output.
  static Type type(const char* name, std::vector<Operand> inputs, Attributes attributes = {}) {
    const Operation operation{name, std::vector<Expr>(inputs.size()), std::move(attributes)};
    const Operator& definition = standard_operators().at(name);
    return definition.type_rule({definition, operation, std::move(inputs)}).front();
  }

 private:
  std::size_t max_result_;
};

}  // namespace pleach::tensor::operators
