#pragma once

#include <pleach/tensor/operator.hpp>

#include "tensor/operators/math/vectors.hpp"

#include <cstdint>

namespace pleach::tensor::operators {

/// A matrix whose rows start `step` elements apart; or its columns do, if it is `transposed`.
template <class T>
struct Matrix {
  const T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t step = columns;
  bool transposed = false;

  std::int64_t row_step() const { return transposed ? 1 : step; }
  std::int64_t column_step() const { return transposed ? step : 1; }

  const T* at(std::int64_t row, std::int64_t column) const {
    return data + row * row_step() + column * column_step();
  }
};

/// A part of a matrix.
struct Block {
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t first_column;
  std::int64_t columns;
};

/// No block that is packed has more columns than this.
inline constexpr std::int64_t most_block_columns = 1024;

/// A right factor that never exists as a whole.
template <class T>
class Packer {
 public:
  /// Writes the rows of a block `step` apart. It may write anything to one vector after each.
  virtual void pack(const Block& block, T* to, std::int64_t step) const = 0;

 protected:
  ~Packer() = default;
};

/// Multiplies matrices by right factors of one shape, a block that fits the cache at a time.
///
/// Every element of a product is summed in the same order, so equal rows or columns give equal
/// bits. Each block is summed apart, which keeps deep sums accurate. Integers wrap around.
template <class T>
class Multiplier {
 public:
  Multiplier(std::int64_t depth, std::int64_t columns, InstructionSet set, Results& out)
      : depth_{depth}, columns_{columns}, set_{set}, out_{out} {}

  /// Writes the product to `result`, row after row. A `bias` has an element to add to each row.
  void multiply(const Matrix<T>& a, const Matrix<T>& b, T* result, const T* bias = nullptr);

  /// The same for floats and doubles, and a depth that is not 0.
  void multiply(const Matrix<T>& a, const Packer<T>& b, T* result, const T* bias = nullptr);

 private:
  std::int64_t depth_;
  std::int64_t columns_;
  InstructionSet set_;
  Results& out_;
  T* packed_ = nullptr;
};

}  // namespace pleach::tensor::operators
