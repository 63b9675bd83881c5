#include "tensor/operators/math/gemm.hpp"

#include <pleach/reflect/error.hpp>

#include "tensor/operators/math/arithmetic.hpp"

#include <cblas.h>

#include <limits>
#include <type_traits>

namespace pleach::tensor::operators {
namespace {

int narrow(std::int64_t size) {
  if (size > std::numeric_limits<int>::max()) throw Error("a matrix has a side of 2^31 or more");
  return static_cast<int>(size);
}

template <class T>
auto order(const Matrix<T>& matrix) {
  return matrix.transposed ? CblasTrans : CblasNoTrans;
}

template <class T, class Gemm, class Gemv>
void add_with_blas(const Matrix<const T>& a, const Matrix<const T>& b, const Matrix<T>& result,
                   Gemm gemm, Gemv gemv) {
  const int inner = narrow(a.columns);
  const int columns = narrow(b.columns);
  if (a.rows == 1) {
    // For one row, gemm would spend longer packing `b` than multiplying.
    gemv(b.transposed ? CblasColMajor : CblasRowMajor, CblasTrans, inner, columns, 1, b.data,
         narrow(b.step), a.data, a.transposed ? narrow(a.step) : 1, 1, result.data, 1);
  } else {
    gemm(CblasRowMajor, order(a), order(b), narrow(a.rows), columns, inner, 1, a.data,
         narrow(a.step), b.data, narrow(b.step), 1, result.data, narrow(result.step));
  }
}

template <class T>
const T* address(const Matrix<const T>& matrix, std::int64_t row, std::int64_t column) {
  return matrix.data +
         (matrix.transposed ? column * matrix.step + row : row * matrix.step + column);
}

template <class T>
void add_with_loops(const Matrix<const T>& a, const Matrix<const T>& b, const Matrix<T>& result) {
  const std::int64_t columns = b.columns;
  const std::int64_t step = b.transposed ? b.step : 1;
  for (std::int64_t row = 0; row < a.rows; ++row) {
    T* sums = result.data + row * result.step;
    for (std::int64_t inner = 0; inner < a.columns; ++inner) {
      const T factor = *address(a, row, inner);
      const T* terms = address(b, inner, 0);
      for (std::int64_t column = 0; column < columns; ++column) {
        sums[column] = Plus{}(sums[column], Times{}(factor, terms[column * step]));
      }
    }
  }
}

}  // namespace

template <class T>
void add_product(const Matrix<const T>& a, const Matrix<const T>& b, const Matrix<T>& result) {
  if (a.columns == 0) return;  // CBLAS refuses a step of 0.
  if constexpr (std::is_same_v<T, float>) {
    add_with_blas(a, b, result, cblas_sgemm, cblas_sgemv);
  } else if constexpr (std::is_same_v<T, double>) {
    add_with_blas(a, b, result, cblas_dgemm, cblas_dgemv);
  } else {
    add_with_loops(a, b, result);
  }
}

template void add_product(const Matrix<const float>&, const Matrix<const float>&,
                          const Matrix<float>&);
template void add_product(const Matrix<const double>&, const Matrix<const double>&,
                          const Matrix<double>&);
template void add_product(const Matrix<const std::int32_t>&, const Matrix<const std::int32_t>&,
                          const Matrix<std::int32_t>&);
template void add_product(const Matrix<const std::int64_t>&, const Matrix<const std::int64_t>&,
                          const Matrix<std::int64_t>&);

}  // namespace pleach::tensor::operators
