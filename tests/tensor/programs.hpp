#pragma once

#include <pleach/rewrite/pipeline.hpp>

#include "tensor/helpers.hpp"

#include <array>
#include <limits>

namespace pleach::test {

using namespace pleach::tensor;
using Names = std::vector<std::string>;

struct Compiler {
  pleach::Factory nodes;
  pleach::Engine engine{nodes};

  Compiler() { engine.set<pleach::PassRegistry>(standard_passes()); }

  Expr input(std::vector<Dimension> shape, const std::string& name = "x") {
    return variable(nodes, name, {ElementType::float32, std::move(shape)});
  }
  Expr fixed(Shape shape, std::initializer_list<float> elements) {
    return constant(nodes, floats(std::move(shape), elements));
  }
  Expr scalar(float value) { return fixed({}, {value}); }

  Ref<Function> program(std::vector<Expr> outputs) {
    Function function{{}, std::move(outputs)};
    for (const Ref<>& node : post_order(nodes.make(function))) {
      if (const auto free = pleach::as<Variable>(node)) function.inputs.push_back(free);
    }
    return nodes.make(std::move(function));
  }

  Ref<Function> run(Names passes, const Ref<Function>& function) {
    return pleach::Pipeline{.passes = std::move(passes), .level = 3}.run(engine, function);
  }
  Expr after(const std::string& pass, const Expr& expr) {
    return run({pass}, program({expr}))->outputs.front();
  }
  bool keeps(const std::string& pass, const Expr& expr) { return after(pass, expr) == expr; }

  Type type(const Expr& expr) { return engine.get<infer_type>(expr); }
  Tensor value(const Expr& expr) { return engine.get<evaluate>(expr); }
};

// Programs over the numbers on which careless algebra goes wrong.
struct RandomPrograms : Compiler {
  Random random{2024};
  std::vector<Expr> pool;

  template <class Items>
  auto pick(const Items& items) {
    return items[random.between(0, std::ssize(items) - 1)];
  }

  Tensor awkward(const Shape& shape) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    constexpr std::array numbers = {-0.0F, 0.0F, 1.0F, -0.0F, 0.0F, 1.0F, -1.0F, 0.1F, infinity};
    const bool uniform = random.between(0, 1) == 0;
    const float fill = pick(numbers);
    return Tensor::build<float>(shape, [&](std::span<float> elements) {
      for (float& element : elements) element = uniform ? fill : pick(numbers);
    });
  }

  Expr leaf(const Shape& shape) {
    if (random.between(0, 2) != 0) return constant(nodes, awkward(shape));
    const std::string name = "x" + std::to_string(pool.size());
    engine.set<Feed>(name, awkward(shape));
    std::vector<Dimension> declared{shape.begin(), shape.end()};
    if (!shape.empty() && random.between(0, 2) == 0) declared.front() = symbol(nodes, "N");
    return input(declared, name);
  }

  // A shape that broadcasts with `shape`, and may stretch it.
  Shape partner(Shape shape) {
    shape.erase(shape.begin(), shape.begin() + random.between(0, std::ssize(shape)));
    for (std::int64_t& size : shape) size = random.between(0, 1) == 0 ? size : 1;
    return shape;
  }

  Expr grow(const Expr& x) {
    const Shape shape = value(x).shape();
    const std::int64_t rank = std::ssize(shape);
    if (rank == 0) return expand_dims(x, 0, 2) * leaf({2, 1});
    const std::int64_t axis = random.between(-rank, rank - 1);
    const std::int64_t size = shape[(axis + rank) % rank];
    switch (random.between(0, 7)) {
      case 0:
        return relu(x);
      case 1:
        return bias_add(x, leaf({size}), axis);
      case 2:
        return reshape(x, pick(std::vector<Shape>{shape, {-1}, {0, -1}, {1, -1}}));
      case 3:
        return size < 2 ? expand_dims(x, axis) : pick(split(x, axis, {1, size - 1}));
      case 4:
        return x - x;
      default:
        std::vector<Expr> operands{x, leaf(rank == 1 ? Shape{2, 1} : partner(shape))};
        if (random.between(0, 1) == 0) std::swap(operands[0], operands[1]);
        return call(pick(Names{"Add", "Sub", "Mul"}), operands);
    }
  }

  Ref<Function> next() {
    pool.clear();
    while (pool.size() < 2) pool.push_back(leaf(random.shape(random.between(0, 3), 1, 3)));
    while (pool.size() < 16) pool.push_back(grow(pick(pool)));
    return program(pool);
  }
};

}  // namespace pleach::test
