#include <pleach/tensor/npy.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "tensor/npy_header.hpp"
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
template <class T>
Tensor to_row_major(const Tensor& stored) {
  const Shape& shape = stored.shape();
  Shape steps(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis) {
    steps[axis - 2] = steps[axis - 1] * shape[axis - 1];
  }
  return Tensor::build<T>(shape, [&](std::span<T> result) {
    Shape position(shape.size());
    std::int64_t offset = 0;
    for (const T element : stored.elements<T>()) {
      result[offset] = element;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        offset += steps[axis];
        if (++position[axis] < shape[axis]) break;
        offset -= steps[axis] * shape[axis];
        position[axis] = 0;
      }
    }
  });
}

}  // namespace

Tensor read_npy(const std::filesystem::path& file) {
  return support::about_file(file, [&] {
    std::string contents = support::read_file(file, std::numeric_limits<std::ptrdiff_t>::max());
    const NpyHeader header = parse_npy_header(contents);
    const std::span<char> data = std::span{contents}.subspan(header.size);
    if (header.big_endian) swap_bytes(data, byte_count(header.element, {}));
    Tensor stored = Tensor::from_bytes(header.element, header.shape, std::as_bytes(data));
    if (!header.column_major) return stored;
    return dispatch_any(header.element, [&]<class T>(T) { return to_row_major<T>(stored); });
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
