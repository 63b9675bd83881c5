#pragma once

#include <algorithm>
#include <cstdint>

namespace pleach::tensor::operators {

/// As `std::copy_n`, but without a call for a run of one.
template <class T>
T* copy_run(const T* source, std::int64_t count, T* target) {
  if (count != 1) return std::copy_n(source, count, target);
  *target = *source;
  return target + 1;
}

/// Some rows of elements, which may repeat, run backwards or interleave.
template <class T>
struct Rows {
  const T* first;
  std::int64_t count;
  std::int64_t length;
  std::int64_t row_step;
  std::int64_t element_step = 1;
};

/// Writes the rows `target_step` apart, each with its elements side by side.
template <class T>
void copy_rows(const Rows<T> rows, T* target, std::int64_t target_step) {
  constexpr std::int64_t short_length = 8;
  constexpr std::int64_t batch = 64;
  if (rows.length < short_length) {
    // Starting a row would cost more than copying it, so a batch of rows goes column by column.
    for (std::int64_t start = 0; start < rows.count; start += batch) {
      const std::int64_t end = std::min(start + batch, rows.count);
      for (std::int64_t at = 0; at < rows.length; ++at) {
        const T* column = rows.first + at * rows.element_step;
        for (std::int64_t row = start; row < end; ++row) {
          target[row * target_step + at] = column[row * rows.row_step];
        }
      }
    }
    return;
  }
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const T* from = rows.first + row * rows.row_step;
    T* to = target + row * target_step;
    if (rows.element_step == 1) {
      std::copy_n(from, rows.length, to);
    } else if (rows.element_step == 0) {
      std::fill_n(to, rows.length, *from);
    } else {
      for (std::int64_t at = 0; at < rows.length; ++at) to[at] = from[at * rows.element_step];
    }
  }
}

}  // namespace pleach::tensor::operators
