#pragma once

#include "tensor/operators/math/gemm.hpp"
#include "tensor/operators/math/vectors.hpp"

#include <algorithm>
#include <cstdint>

namespace pleach::tensor::operators {

/// The innermost loops of a product, for `with_vectors`. They take the result a *tile* at a time: a
/// few rows of a few vectors, whose sums stay in registers.
///
/// The left factor is read where it lies, an element at a time, so weights are never copied.
template <class T>
struct Tiles {
  Matrix<T> a;
  /// Not transposed, and each row can be read up to a whole number of vectors.
  Matrix<T> b;
  T* result;
  std::int64_t result_step;
  /// Whether sums are added to what `result` holds, in place of `bias`. That comes last, because
  /// each term that is added to a large sum loses some of its bits.
  bool resumes;
  const T* bias;

  template <class V>
  [[gnu::always_inline]] void run() const {
    std::int64_t row = 0;
    // AVX-512 has twice as many registers.
    if constexpr (V::bytes == 64) {
      for (; a.rows - row > 4; row += 8) run_band<V, 8>(row);
    }
    for (; row < a.rows; row += 4) run_band<V, 4>(row);
  }

 private:
  // The rows of some tiles that lie side by side. Past the last row, that row is repeated.
  template <int Height>
  struct Band {
    const T* factors[Height];
    T* sums[Height];
    T starts[Height];
    std::int64_t to_next;  // from each row of factors to one of the next band
  };

  template <class V, int Height>
  [[gnu::always_inline]] void run_band(std::int64_t first) const {
    Band<Height> band;
    for (int index = 0; index < Height; ++index) {
      const std::int64_t row = std::min(first + index, a.rows - 1);
      band.factors[index] = a.at(row, 0);
      band.sums[index] = result + row * result_step;
      band.starts[index] = resumes || bias == nullptr ? T{} : bias[row];
    }
    band.to_next = std::clamp<std::int64_t>(a.rows - first - Height, 0, Height) * a.row_step();

    for (std::int64_t column = 0; column < b.columns;) {
      // A tile of one vector waits on its loads, so four vectors go as two and two.
      const std::int64_t left = (b.columns - column + V::lanes - 1) / V::lanes;
      if (left == 1) {
        column = run_tile<V, Height, 1>(band, column);
      } else if (left == 2 || left == 4) {
        column = run_tile<V, Height, 2>(band, column);
      } else {
        column = run_tile<V, Height, 3>(band, column);
      }
    }
  }

  // Returns the column after the tile. If its last vectors overhang the result, they go through a
  // copy.
  template <class V, int Height, int Width>
  [[gnu::always_inline]] std::int64_t run_tile(const Band<Height>& band,
                                               std::int64_t column) const {
    const std::int64_t last = column + (Width - 1) * V::lanes;
    const auto used = static_cast<int>(std::min(V::lanes, b.columns - last));
    const bool overhangs = used != V::lanes;
    T copy[Height][V::lanes];
    for (int row = 0; overhangs && resumes && row < Height; ++row) {
      V::store(copy[row], typename V::Vector{});
      V::copy_first(band.sums[row] + last, used, copy[row]);
    }
    const auto place = [&](int row, int vector) __attribute__((always_inline)) {
      return vector == Width - 1 && overhangs ? copy[row]
                                              : band.sums[row] + column + vector * V::lanes;
    };

    typename V::Vector sums[Height][Width];
#pragma GCC unroll 24
    for (int index = 0; index < Height * Width; ++index) {
      V::fill(sums[index / Width][index % Width], band.starts[index / Width]);
    }
    add_products<V, Height, Width>(band, b.data + column, sums);
    // All loads come before any store, since a row may be repeated.
    if (resumes) {
#pragma GCC unroll 24
      for (int index = 0; index < Height * Width; ++index) {
        typename V::Vector earlier;
        V::load(earlier, place(index / Width, index % Width));
        sums[index / Width][index % Width] += earlier;
      }
    }
#pragma GCC unroll 24
    for (int index = 0; index < Height * Width; ++index) {
      V::store(place(index / Width, index % Width), sums[index / Width][index % Width]);
    }

    for (int row = 0; overhangs && row < Height; ++row) {
      V::copy_first(copy[row], used, band.sums[row] + last);
    }
    return last + V::lanes;
  }

  template <class V, int Height, int Width>
  [[gnu::always_inline]] void add_products(const Band<Height>& band, const T* terms,
                                           typename V::Vector (*sums)[Width]) const {
    const std::int64_t factor_step = a.column_step();
    const std::int64_t term_step = b.step;
    const std::int64_t end = a.columns * factor_step;
    for (std::int64_t inner = 0, at = 0; inner != end;) {
      // Weights come from main memory, in rows too short for the processor to see them coming.
#pragma GCC unroll 8
      for (const T* factors : band.factors) {
        __builtin_prefetch(factors + inner + band.to_next, 0, 2);
      }
      const std::int64_t line_end = std::min(inner + most_lanes<T> * factor_step, end);
      for (; inner != line_end; inner += factor_step, at += term_step) {
        typename V::Vector row[Width];
#pragma GCC unroll 3
        for (int index = 0; index < Width; ++index) {
          V::load(row[index], terms + at + index * V::lanes);
        }
#pragma GCC unroll 24
        for (int index = 0; index < Height * Width; ++index) {
          sums[index / Width][index % Width] +=
              band.factors[index / Width][inner] * row[index % Width];
        }
      }
    }
  }
};

}  // namespace pleach::tensor::operators
