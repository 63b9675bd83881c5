#pragma once

#include <algorithm>
#include <cmath>

// Activations of one element, which the recurrent operators name too. Each takes two settings.

namespace pleach::tensor::operators::activations {

inline constexpr auto elu = []<class T>(T x, T alpha, T) {
  return x < 0 ? alpha * std::expm1(x) : x;
};
inline constexpr auto hard_sigmoid = []<class T>(T x, T alpha, T beta) {
  return std::min(std::max(alpha * x + beta, T{0}), T{1});
};
inline constexpr auto leaky_relu = []<class T>(T x, T alpha, T) {
  return x * (x < 0 ? alpha : T{1});
};
inline constexpr auto softplus = []<class T>(T x, T, T) {
  return std::max(x, T{0}) + std::log1p(std::exp(-std::abs(x)));
};
inline constexpr auto softsign = []<class T>(T x, T, T) { return x / (1 + std::abs(x)); };
inline constexpr auto thresholded_relu = []<class T>(T x, T alpha, T) {
  return x > alpha ? x : T{0};
};

}  // namespace pleach::tensor::operators::activations
