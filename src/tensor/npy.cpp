#include <pleach/tensor/npy.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "tensor/npy_header.hpp"
#include "tensor/operators/steps.hpp"
#include "tensor/widening.hpp"

#include <algorithm>
#include <limits>

namespace pleach::tensor {
namespace {

void swap_bytes(std::span<char> data, std::size_t width) {
  for (; data.size() >= width; data = data.subspan(width)) {
    std::reverse(data.data(), data.data() + width);
  }
}

// `stored` has the right shape, but its elements are in column-major order.
Tensor to_row_major(const Tensor& stored) {
  const Shape reversed(stored.shape().rbegin(), stored.shape().rend());
  return operators::Steps{stored.bytes().size()}("Transpose", {stored.reshaped(reversed)});
}

}  // namespace

Tensor read_npy(const std::filesystem::path& file) {
  return support::about_file(file, [&] {
    std::string contents = support::read_file(file, std::numeric_limits<std::ptrdiff_t>::max());
    const NpyHeader header = parse_npy_header(contents);
    const std::span<char> data = std::span{contents}.subspan(header.size);
    if (header.big_endian) swap_bytes(data, byte_count(header.element, {}));
    const Tensor stored = Tensor::from_bytes(header.element, header.shape, std::as_bytes(data));
    return header.column_major ? to_row_major(stored) : stored;
  });
}

void write_npy(const std::filesystem::path& file, const Tensor& value) {
  if (value.element_type() == ElementType::bfloat16)
    return write_npy(file, converted(value, ElementType::float32));
  const std::string header = npy_header_for(value);
  support::about_file(file, [&] {
    support::replace_file(file, {std::as_bytes(std::span{header}), value.bytes()});
  });
}

}  // namespace pleach::tensor
