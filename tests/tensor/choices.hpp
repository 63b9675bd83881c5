#pragma once

#include "tensor/helpers.hpp"

#include <map>
#include <unordered_map>

namespace pleach::test {

/// A choice with no kernel, whose outputs have the types of its first branch.
inline tensor::Operator pick_operator() {
  return {.name = "Pick",
          .inputs = {1, 9},
          .outputs = {1, 4},
          .type_rule =
              [](const tensor::Operands& in) {
                std::vector<tensor::Type> types;
                while (types.size() != in.output_count())
                  types.push_back(in.type(types.size() + 1));
                return types;
              },
          .is_choice = true};
}

inline tensor::Tensor flag(bool value) { return tensor::Tensor::of<bool>({}, {value}); }

/// Adds sums and choices of what is in `pool` to it, and gives a few of its members.
inline std::vector<tensor::Expr> random_choices(Random& random, std::vector<tensor::Expr> pool,
                                                const std::vector<tensor::Expr>& conditions) {
  const auto any = [&](const std::vector<tensor::Expr>& from) {
    return from[random.between(std::max<std::int64_t>(0, std::ssize(from) - 6),
                               std::ssize(from) - 1)];
  };
  for (int left = 15; left != 0; --left) {
    const std::vector<tensor::Expr> four{any(pool), any(pool), any(pool), any(pool)};
    if (random.between(0, 2) != 0) {
      pool.push_back(four[0] + four[1]);
      continue;
    }
    tensor::Expr condition = any(conditions);
    if (random.between(0, 1) == 0) {
      condition = tensor::call("Pick", {condition, any(conditions), any(conditions)});
    }
    const auto choice =
        tensor::call("Pick", {condition, four[0], four[1], four[2], four[3]}, {}, 2);
    pool.insert(pool.end(), {output(choice, 0), output(choice, 1)});
  }
  return {pool.back(), any(pool)};
}

/// Evaluates such a graph by plain recursion, and notes the operations that it needs.
struct ChoiceOracle {
  std::map<std::string, tensor::Tensor> feeds;
  std::unordered_map<Ref<>, std::vector<tensor::Tensor>> needed = {};

  tensor::Tensor value(const tensor::Expr& expr) {
    if (const auto input = as<tensor::Variable>(expr)) return feeds.at(input->name);
    const auto later = as<tensor::Output>(expr);
    const auto operation = later ? later->operation : cast<tensor::Operation>(expr);
    if (!needed.contains(operation)) needed.emplace(operation, outputs(*operation));
    return needed.at(operation)[later ? later->index : 0];
  }

  std::vector<tensor::Tensor> outputs(const tensor::Operation& operation) {
    const std::vector<tensor::Expr>& in = operation.inputs;
    if (operation.name == "Add") {
      return {floats({}, {value(in[0]).elements<float>()[0] + value(in[1]).elements<float>()[0]})};
    }
    const std::size_t first = value(in[0]) == flag(true) ? 1 : 1 + operation.output_count;
    std::vector<tensor::Tensor> chosen;
    while (chosen.size() != operation.output_count)
      chosen.push_back(value(in[first + chosen.size()]));
    return chosen;
  }
};

}  // namespace pleach::test
