#pragma once

#include <cstdint>

namespace pleach::tensor::operators {

/// A matrix whose rows start `step` elements apart; or its columns do, if it is `transposed`.
template <class T>
struct Matrix {
  T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t step = columns;
  bool transposed = false;
};

/// Adds the product of `a` and `b` to `result`, which is not transposed: through CBLAS for float
/// and double, and wrapping around for int32 and int64. Throws `Error` if a size is beyond what
/// CBLAS can address.
template <class T>
void add_product(const Matrix<const T>& a, const Matrix<const T>& b, const Matrix<T>& result);

}  // namespace pleach::tensor::operators
