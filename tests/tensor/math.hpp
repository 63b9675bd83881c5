#pragma once

#include "tensor/helpers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

// Runs single operators, and helps to write oracles that work one element at a time.

namespace pleach::test::math {

using namespace pleach::tensor;

inline constexpr float infinity = std::numeric_limits<float>::infinity();

inline std::vector<Tensor> run_all(const std::string& name, const std::vector<Tensor>& inputs,
                                   const Attributes& attributes, std::uint32_t outputs) {
  const Operation operation{name, std::vector<Expr>(inputs.size()), attributes, outputs};
  return standard_operators().at(name).run(operation, inputs);
}

inline Tensor run(const std::string& name, const std::vector<Tensor>& inputs,
                  const Attributes& attributes = {}) {
  return run_all(name, inputs, attributes, 1).front();
}

inline std::string infer(const std::string& name, const std::vector<Operand>& inputs,
                         const Attributes& attributes = {}) {
  const Operator& definition = standard_operators().at(name);
  const Operation operation{name, std::vector<Expr>(inputs.size()), attributes};
  return to_string(definition.type_rule({definition, operation, inputs}).front());
}

inline Tensor any(const Shape& shape) { return Random{0}.tensor(shape); }

inline Shape operator+(Shape a, const Shape& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

inline Shape position_of(std::int64_t index, const Shape& shape) {
  Shape position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    position[axis] = index % shape[axis];
  }
  return position;
}

// Lines the position up with the last axes, and stretches those of size 1.
inline std::int64_t index_of(const Shape& position, const Shape& shape) {
  std::int64_t index = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    index = index * shape[axis] + position[position.size() - shape.size() + axis] % shape[axis];
  }
  return index;
}

template <class T>
T at(const Tensor& value, const Shape& position) {
  return value.elements<T>()[index_of(position, value.shape())];
}

template <class T, class Element>
Tensor tabulate(const Shape& shape, const Element& element) {
  return Tensor::build<T>(shape, [&](std::span<T> all) {
    for (std::int64_t i = 0; i < std::ssize(all); ++i) all[i] = element(position_of(i, shape));
  });
}

// Two shapes that broadcast to `result`.
inline std::pair<Shape, Shape> broadcasting_to(const Shape& result, Random& random) {
  Shape a = result;
  Shape b = result;
  for (std::size_t axis = 0; axis < result.size(); ++axis) {
    if (const auto choice = random.between(0, 2); choice < 2) (choice == 0 ? a : b)[axis] = 1;
  }
  Shape& shorter = random.between(0, 1) == 0 ? a : b;
  while (!shorter.empty() && shorter.front() == 1) shorter.erase(shorter.begin());
  return {a, b};
}

// Whether two float32 tensors differ only by rounding. Any two NaNs are alike.
inline bool close(const Tensor& a, const Tensor& b) {
  const auto alike = [](float x, float y) {
    return x == y || (std::isnan(x) && std::isnan(y)) ||
           (std::isfinite(y) && std::abs(x - y) <= 1e-5F * (1 + std::abs(y)));
  };
  const std::span<const float> x = a.elements<float>();
  return a.shape() == b.shape() &&
         std::equal(x.begin(), x.end(), b.elements<float>().begin(), alike);
}

}  // namespace pleach::test::math
