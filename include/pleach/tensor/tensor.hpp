#pragma once

#include <pleach/reflect.hpp>
#include <pleach/tensor/element.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pleach::tensor {

namespace detail {
struct Storage;
}

/// The size of each axis, outermost first. A scalar has none.
using Shape = std::vector<std::int64_t>;

/// How many elements a tensor of this shape has. Throws `Error` if a size is negative, there are
/// more than 64 axes, or the sizes that are not zero multiply to more than 2^56.
std::int64_t element_count(const Shape& shape);

/// How many bytes those elements take. Throws as `element_count` does.
std::size_t byte_count(ElementType type, const Shape& shape);

/// An immutable array in row-major order. Copies share their elements, so a copy costs only its
/// shape, and any number of threads may read one. Whatever takes a shape throws as
/// `element_count` does.
class Tensor {
 public:
  /// A float32 tensor of shape [0].
  Tensor() : Tensor(ElementType::float32, {0}) {}

  /// Copies `elements`. Throws `Error` unless there are as many as the shape has.
  template <Element T>
  static Tensor of(Shape shape, std::span<const T> elements) {
    return from_bytes(element_type_of<T>, std::move(shape), std::as_bytes(elements));
  }

  /// The same, from a list: `Tensor::of<float>({2, 2}, {1, 2, 3, 4})`.
  template <Element T>
  static Tensor of(Shape shape, std::initializer_list<T> elements) {
    return of<T>(std::move(shape), std::span{elements.begin(), elements.size()});
  }

  /// Has `fill` write every element, in place, through a `std::span<T>` that it must not keep.
  template <Element T, class Fill>
  static Tensor build(Shape shape, Fill&& fill) {
    Tensor tensor{element_type_of<T>, std::move(shape)};
    std::forward<Fill>(fill)(tensor.writable<T>());
    return tensor;
  }

  /// Copies little-endian elements; any bool that is not zero is true. Throws `Error`, before
  /// allocating, unless there are as many bytes as the type and shape need.
  static Tensor from_bytes(ElementType type, Shape shape, std::span<const std::byte> bytes);

  /// The same without a copy, for bytes that `owner` keeps alive and that nothing changes. Bools,
  /// and bytes that are not aligned for their type, are still copied.
  static Tensor from_bytes(ElementType type, Shape shape, std::span<const std::byte> bytes,
                           std::shared_ptr<const void> owner);

  /// What the elements are. O(1).
  ElementType element_type() const noexcept { return element_type_; }

  /// The size of each axis. O(1).
  const Shape& shape() const noexcept { return shape_; }

  /// The elements, valid while any copy of the tensor is. O(1). Throws `Error` if they are not
  /// `T`s.
  template <Element T>
  std::span<const T> elements() const {
    return writable<T>();
  }

  /// The elements as little-endian bytes, valid while any copy of the tensor is. O(1).
  std::span<const std::byte> bytes() const noexcept { return storage(); }

  /// The same elements, not copied, in another shape. Throws `Error` if their number differs.
  Tensor reshaped(Shape shape) const;

  /// A hash of type, shape and bits, for tables in one process. The elements are read the first
  /// time that any tensor sharing them is asked, and never otherwise.
  std::size_t hash() const;

  /// Whether type, shape and bits are the same: a NaN equals itself, and 0.0 is not -0.0. Shared
  /// elements are not read.
  bool operator==(const Tensor& other) const noexcept;

  /// The size that it reports to an engine's byte budget: that of its elements, shared or not.
  friend std::size_t byte_size(const Tensor& tensor) noexcept { return tensor.bytes().size(); }

 private:
  friend class Results;
  friend detail::Storage;

  // Leaves the elements uninitialised.
  Tensor(ElementType type, Shape shape);
  Tensor(ElementType type, Shape shape, std::shared_ptr<detail::Storage> storage);

  std::span<std::byte> storage() const noexcept;
  void expect(ElementType type) const;

  template <Element T>
  std::span<T> writable() const {
    expect(element_type_of<T>);
    const std::span<std::byte> all = storage();
    return {static_cast<T*>(static_cast<void*>(all.data())), all.size() / sizeof(T)};
  }

  ElementType element_type_;
  Shape shape_;
  std::shared_ptr<detail::Storage> storage_;
};

}  // namespace pleach::tensor

/// Makes a tensor a field type. Its text is its type and first elements: `float32[2] {1.0, 2.5}`.
template <>
struct pleach::Leaf<pleach::tensor::Tensor> {
  ///@{
  /// As `Leaf` asks for it.
  static bool equal(const tensor::Tensor& a, const tensor::Tensor& b) { return a == b; }
  static std::size_t hash(const tensor::Tensor& value) { return value.hash(); }
  static std::string text(const tensor::Tensor& value);
  static std::pair<std::string, std::string_view> to_bytes(const tensor::Tensor& value);
  static tensor::Tensor from_bytes(std::string_view bytes);
  ///@}
};
