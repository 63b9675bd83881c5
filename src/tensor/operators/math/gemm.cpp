#include "tensor/operators/math/gemm.hpp"

#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/tiles.hpp"

#include <algorithm>
#include <type_traits>

namespace pleach::tensor::operators {
namespace {

// A block of the right factor stays in the second-level cache, and a band of the left in the first.
constexpr std::int64_t block_bytes = 256 << 10;
constexpr std::int64_t most_block_rows = 256;

// A right factor with no more rows than this is read where it lies, since no step between them can
// crowd it out of the cache.
constexpr std::int64_t most_unpacked_rows = 64;

// The size of the fewest, and most even, parts of `total` that are at most `most`.
std::int64_t even_part(std::int64_t total, std::int64_t most) {
  return divide_up(total, divide_up(total, most));
}

// How a right factor is cut into blocks, which are whole cache lines wide.
template <class T>
struct Blocks {
  static constexpr std::int64_t line = most_lanes<T>;

  Blocks(std::int64_t all_rows, std::int64_t all_columns)
      : all_rows{all_rows},
        all_columns{all_columns},
        rows{even_part(all_rows, most_block_rows)},
        columns{line * even_part(divide_up(all_columns, line),
                                 std::min(block_bytes / 64 / rows, most_block_columns / line))} {}

  // With room for one more vector. An odd number of lines spreads the rows over the whole cache.
  std::int64_t packed_step() const { return ((columns / line + 1) | 1) * line; }

  // Multiplies `a` by each block, which `fetch` gives as a matrix.
  template <class Fetch>
  void multiply(const Matrix<T>& a, const Fetch& fetch, T* result, const T* bias,
                InstructionSet set) const {
    for (std::int64_t column = 0; column < all_columns; column += columns) {
      for (std::int64_t row = 0; row < all_rows; row += rows) {
        const Block block{row, std::min(rows, all_rows - row), column,
                          std::min(columns, all_columns - column)};
        with_vectors<T>(set, Tiles<T>{.a = {a.at(0, row), a.rows, block.rows, a.step, a.transposed},
                                      .b = fetch(block),
                                      .result = result + column,
                                      .result_step = all_columns,
                                      .resumes = row != 0,
                                      .bias = bias});
      }
    }
  }

  std::int64_t all_rows;
  std::int64_t all_columns;
  std::int64_t rows;
  std::int64_t columns;
};

template <class T>
class MatrixPacker final : public Packer<T> {
 public:
  explicit MatrixPacker(const Matrix<T>& matrix) : matrix_{matrix} {}

  void pack(const Block& block, T* to, std::int64_t step) const override {
    const T* from = matrix_.at(block.first_row, block.first_column);
    if (!matrix_.transposed) {
      for (std::int64_t row = 0; row < block.rows; ++row) {
        std::copy_n(from + row * matrix_.step, block.columns, to + row * step);
      }
      return;
    }
    // Strips this narrow are read from few enough cache lines to keep them all.
    constexpr std::int64_t strip = 8;
    std::int64_t column = 0;
    for (; column + strip <= block.columns; column += strip) {
      turn<strip>(from + column * matrix_.step, block.rows, to + column, step);
    }
    for (; column < block.columns; ++column) {
      turn<1>(from + column * matrix_.step, block.rows, to + column, step);
    }
  }

 private:
  template <int Columns>
  void turn(const T* from, std::int64_t rows, T* to, std::int64_t step) const {
    const std::int64_t column_step = matrix_.step;
    for (std::int64_t row = 0; row < rows; ++row) {
#pragma GCC unroll 8
      for (int column = 0; column < Columns; ++column) {
        to[row * step + column] = from[column * column_step + row];
      }
    }
  }

  Matrix<T> matrix_;
};

// Adds to `result` the product of a block of `b` and the factors that it meets in a row of `a`.
template <class T>
[[gnu::always_inline]] inline void add_block(const Matrix<T>& a, std::int64_t row,
                                             const Matrix<T>& b, const Block& block, T* result) {
  const std::int64_t columns = block.columns;
  const std::int64_t step = b.column_step();
  T sums[most_block_columns];
  std::fill_n(sums, columns, T{});
  for (std::int64_t inner = block.first_row; inner < block.first_row + block.rows; ++inner) {
    const auto factor = wrapping(*a.at(row, inner));
    const T* terms = b.at(inner, block.first_column);
    const auto add = [&](std::int64_t column, T term) __attribute__((always_inline)) {
      sums[column] = static_cast<T>(wrapping(sums[column]) + factor * wrapping(term));
    };
    if (step == 1) {
      for (std::int64_t column = 0; column < columns; ++column) add(column, terms[column]);
    } else {
      for (std::int64_t column = 0; column < columns; ++column) add(column, terms[column * step]);
    }
  }
  for (std::int64_t column = 0; column < columns; ++column) {
    result[column] = static_cast<T>(wrapping(result[column]) + wrapping(sums[column]));
  }
}

// Adds the product to `result` with no tiles, which pay only where factors are used many times.
template <class T>
[[gnu::always_inline]] inline void add_by_rows(const Matrix<T>& a, const Matrix<T>& b, T* result) {
  for (std::int64_t row = 0; row < a.rows; ++row) {
    for (std::int64_t inner = 0; inner < a.columns; inner += most_block_rows) {
      for (std::int64_t column = 0; column < b.columns; column += most_block_columns) {
        const Block block{inner, std::min(most_block_rows, a.columns - inner), column,
                          std::min(most_block_columns, b.columns - column)};
        add_block(a, row, b, block, result + row * b.columns + column);
      }
    }
  }
}

// Adds to `result` the product of a matrix and a vector.
template <class T>
struct VectorProduct {
  Matrix<T> matrix;
  const T* vector;
  T* result;

  template <class V>
  [[gnu::always_inline]] void run() const {
    if (matrix.transposed) {
      return add_by_rows<T>({vector, 1, matrix.columns},
                            {matrix.data, matrix.columns, matrix.rows, matrix.step}, result);
    }
    for (std::int64_t row = 0; row < matrix.rows; ++row) result[row] += dot<V>(matrix.at(row, 0));
  }

  template <class V>
  [[gnu::always_inline]] T dot(const T* row) const {
    typename V::Vector sums{};
    std::int64_t index = 0;
    while (index + V::lanes <= matrix.columns) {
      const std::int64_t end = std::min(index + most_block_rows * V::lanes, matrix.columns);
      typename V::Vector block{};
      for (; index + V::lanes <= end; index += V::lanes) {
        typename V::Vector x;
        typename V::Vector y;
        V::load(x, row + index);
        V::load(y, vector + index);
        block += x * y;
      }
      sums += block;
    }
    T sum{};
    for (int lane = 0; lane < V::lanes; ++lane) sum += sums[lane];
    for (; index < matrix.columns; ++index) sum += row[index] * vector[index];
    return sum;
  }
};

}  // namespace

template <class T>
void Multiplier<T>::multiply(const Matrix<T>& a, const Matrix<T>& b, T* result, const T* bias) {
  const auto start_from_bias = [&] {
    for (std::int64_t row = 0; row < a.rows; ++row) {
      std::fill_n(result + row * columns_, columns_, bias == nullptr ? T{} : bias[row]);
    }
  };
  if (depth_ == 0) return start_from_bias();
  if constexpr (std::is_integral_v<T>) {
    start_from_bias();
    add_by_rows(a, b, result);
  } else if (a.rows == 1 && a.column_step() == 1) {
    start_from_bias();
    const Matrix<T> turned{b.data, columns_, depth_, b.step, !b.transposed};
    with_vectors<T>(set_, VectorProduct<T>{turned, a.data, result});
  } else if (columns_ == 1 && b.row_step() == 1) {
    start_from_bias();
    with_vectors<T>(set_, VectorProduct<T>{a, b.data, result});
  } else if (!b.transposed && depth_ <= most_unpacked_rows && columns_ % lanes_of<T>(set_) == 0) {
    const auto in_place = [&](const Block& block) {
      return Matrix<T>{b.at(block.first_row, block.first_column), block.rows, block.columns,
                       b.step};
    };
    Blocks<T>{depth_, columns_}.multiply(a, in_place, result, bias, set_);
  } else {
    multiply(a, MatrixPacker<T>{b}, result, bias);
  }
}

template <class T>
void Multiplier<T>::multiply(const Matrix<T>& a, const Packer<T>& b, T* result, const T* bias) {
  const Blocks<T> blocks{depth_, columns_};
  const std::int64_t step = blocks.packed_step();
  if (packed_ == nullptr) packed_ = out_.scratch<T>(blocks.rows * step).data();
  const auto packed = [&](const Block& block) {
    b.pack(block, packed_, step);
    // The spare lanes are multiplied too, which would be slow if they held subnormal numbers.
    for (std::int64_t row = 0; row < block.rows; ++row) {
      std::fill_n(packed_ + row * step + block.columns, most_lanes<T>, T{});
    }
    return Matrix<T>{packed_, block.rows, block.columns, step};
  };
  blocks.multiply(a, packed, result, bias, set_);
}

template class Multiplier<float>;
template class Multiplier<double>;
template void Multiplier<std::int32_t>::multiply(const Matrix<std::int32_t>&,
                                                 const Matrix<std::int32_t>&, std::int32_t*,
                                                 const std::int32_t*);
template void Multiplier<std::int64_t>::multiply(const Matrix<std::int64_t>&,
                                                 const Matrix<std::int64_t>&, std::int64_t*,
                                                 const std::int64_t*);

}  // namespace pleach::tensor::operators
