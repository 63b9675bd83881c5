#pragma once

#include <pleach/tensor.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

#include <random>
#include <string>
#include <vector>

template <>
struct Catch::StringMaker<pleach::tensor::Tensor> {
  static std::string convert(const pleach::tensor::Tensor& value) { return pleach::to_text(value); }
};

namespace pleach::test {

using Catch::Matchers::ContainsSubstring;

inline tensor::Tensor floats(tensor::Shape shape, std::initializer_list<float> elements) {
  return tensor::Tensor::of<float>(std::move(shape), elements);
}

inline tensor::Tensor integers(const tensor::Integers& elements) {
  return tensor::Tensor::of<std::int64_t>({std::ssize(elements)}, elements);
}

/// Seeded numbers that are the same with any standard library.
class Random {
 public:
  explicit Random(unsigned seed) : engine_{seed} {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % (high - low + 1));
  }

  tensor::Shape shape(std::int64_t rank, std::int64_t low, std::int64_t high) {
    tensor::Shape sizes(rank);
    for (std::int64_t& size : sizes) size = between(low, high);
    return sizes;
  }

  /// Small whole numbers, so that sums are exact in any order.
  template <class T = float>
  tensor::Tensor tensor(const tensor::Shape& sizes) {
    return tensor::Tensor::build<T>(sizes, [&](std::span<T> elements) {
      for (T& element : elements) element = static_cast<T>(between(-4, 4));
    });
  }

 private:
  std::mt19937 engine_;
};

}  // namespace pleach::test
