#pragma once

#include <pleach/persist/digest.hpp>
#include <pleach/tensor/nodes.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace pleach::tensor::detail {

/// Values are numbered from 0: the inputs, the constants, and then each step's outputs in turn.
using ValueId = std::uint32_t;

/// What is stored of a program. It holds no name from the graph, and no address or offset.
struct Plan {
  struct Input {
    ElementType element;
    Shape shape;
  };

  struct Step {
    std::string name;
    std::vector<ValueId> inputs;
    Attributes attributes;
    std::uint32_t output_count;
  };

  Digest function;
  std::vector<Input> inputs;
  /// Each is an index into `constants_of` the function, or a tensor that compiling made.
  std::vector<std::variant<std::uint32_t, Tensor>> constants;
  std::vector<Step> steps;
  std::vector<ValueId> outputs;
};

/// The distinct constants of a function, in post-order.
std::vector<Ref<Constant>> constants_of(const Ref<Function>& function);

/// Lists the operations of `optimised`, whose inputs have fixed types and which was made from
/// `original`, each after those that it reads. Leaves `function` blank.
Plan schedule(const Ref<Function>& original, const Ref<Function>& optimised);

std::string to_bytes(Plan plan);

/// Throws as `load` does. What the numbers refer to is checked by the machine.
Plan plan_from(std::string_view bytes);

}  // namespace pleach::tensor::detail
