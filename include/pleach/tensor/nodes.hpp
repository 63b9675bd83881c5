#pragma once

#include <pleach/node.hpp>
#include <pleach/tensor/tensor.hpp>
#include <pleach/tensor/type.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace pleach::tensor {

struct Variable;
struct Constant;
struct Operation;
struct Output;

/// An expression whose value is one tensor.
using Expr = Ref<Variable, Constant, Operation, Output>;

/// The value of an attribute such as `strides`.
using Integers = std::vector<std::int64_t>;

/// A setting of an operator that is fixed when the graph is built.
using Attribute = std::variant<std::int64_t, float, std::string, Tensor, Integers,
                               std::vector<float>, std::vector<std::string>>;

/// Attributes by name: `{{"group", 2}, {"strides", Integers{2, 2}}}`.
using Attributes = std::map<std::string, Attribute, std::less<>>;

/// An input. Its value is the engine's `Feed` of that name, or else `fallback`. The fallback is
/// part of the node, so graphs that share an engine keep their own.
struct Variable {
  std::string name;                     ///< Its key in `Feed`.
  Type type;                            ///< What a value must fit.
  std::optional<Tensor> fallback = {};  ///< Its value while nothing is fed.
};
PLEACH_FIELDS(Variable, variable(name), type, fallback);

/// A tensor that is part of the graph.
struct Constant {
  Tensor value;  ///< Its type and elements.
};
PLEACH_FIELDS(Constant, value);

/// The operator called `name`, applied to inputs. As an expression it stands for its first output;
/// but if it has several, reach them all by `output`, so that a rewrite can replace each alone.
struct Operation {
  std::string name;                ///< As the registry knows it, such as `Conv`.
  std::vector<Expr> inputs;        ///< In the operator's order.
  Attributes attributes = {};      ///< One that is left out has the operator's default.
  std::uint32_t output_count = 1;  ///< How many outputs are asked for.
  /// Set for a call that is an event of its own, such as a random draw. Passes keep it, and never
  /// fold the call, merge it with another or repeat it.
  std::optional<Identity> identity = {};
};
PLEACH_FIELDS(Operation, name, inputs, attributes, output_count, identity);

/// One of the several outputs of an operation, counted from 0.
struct Output {
  Ref<Operation> operation;  ///< The call that gives it.
  std::uint32_t index;       ///< Its place among the outputs.
};
PLEACH_FIELDS(Output, operation, index);

/// A whole program: one root that binds its inputs in order and lists its outputs.
struct Function {
  std::vector<Ref<Variable>> inputs;  ///< The variables that it binds.
  std::vector<Expr> outputs;          ///< What it computes.
};
PLEACH_FIELDS(Function, bind(inputs), outputs);

}  // namespace pleach::tensor
