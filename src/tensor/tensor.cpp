#include <pleach/tensor/tensor.hpp>

#include "support/errors.hpp"
#include "tensor/storage.hpp"

#include <algorithm>
#include <bit>
#include <string_view>
#include <tuple>

namespace pleach::tensor {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors need a little-endian machine");

constexpr std::size_t max_rank = 64;
// Low enough that no size in bytes, offset or padded dimension can overflow.
constexpr std::int64_t max_elements = std::int64_t{1} << 56;

std::string shape_text(const Shape& shape) {
  return '[' + support::joined(shape, [](std::int64_t size) { return std::to_string(size); }) + ']';
}

std::string type_text(ElementType type, const Shape& shape) {
  return std::string{name_of(type)} + shape_text(shape);
}

void check_size(ElementType type, const Shape& shape, std::span<const std::byte> bytes) {
  if (const std::size_t needed = byte_count(type, shape); needed != bytes.size()) {
    throw Error(type_text(type, shape) + " needs " + support::counted(needed, "byte") +
                ", but the data has " + std::to_string(bytes.size()));
  }
}

template <class T>
std::string_view as_text(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

}  // namespace

std::int64_t element_count(const Shape& shape) {
  if (shape.size() > max_rank) {
    throw Error("a tensor has at most 64 axes, not " + std::to_string(shape.size()));
  }
  std::int64_t product = 1;
  bool empty = false;
  for (const std::int64_t size : shape) {
    if (size < 0) throw Error("the shape " + shape_text(shape) + " has a negative dimension");
    if (size == 0) {
      empty = true;
    } else if (__builtin_mul_overflow(product, size, &product) || product > max_elements) {
      throw Error("the shape " + shape_text(shape) + " is too large");
    }
  }
  return empty ? 0 : product;
}

std::size_t byte_count(ElementType type, const Shape& shape) {
  return static_cast<std::size_t>(element_count(shape)) *
         dispatch_any(type, [](auto element) { return sizeof(element); });
}

Tensor::Tensor(ElementType type, Shape shape)
    : element_type_{type},
      shape_{std::move(shape)},
      storage_{std::make_shared<detail::Storage>(byte_count(type, shape_))} {}

Tensor::Tensor(ElementType type, Shape shape, std::shared_ptr<detail::Storage> storage)
    : element_type_{type}, shape_{std::move(shape)}, storage_{std::move(storage)} {}

Tensor Tensor::from_bytes(ElementType type, Shape shape, std::span<const std::byte> bytes,
                          std::shared_ptr<const void> owner) {
  const auto address = reinterpret_cast<std::uintptr_t>(bytes.data());
  if (type == ElementType::boolean || bytes.empty() || address % byte_count(type, {}) != 0) {
    return from_bytes(type, std::move(shape), bytes);
  }
  check_size(type, shape, bytes);
  return {type, std::move(shape), std::make_shared<detail::Storage>(bytes, std::move(owner))};
}

Tensor Tensor::from_bytes(ElementType type, Shape shape, std::span<const std::byte> bytes) {
  check_size(type, shape, bytes);
  Tensor tensor{type, std::move(shape)};
  if (type == ElementType::boolean) {
    std::transform(bytes.begin(), bytes.end(), tensor.writable<bool>().begin(),
                   [](std::byte byte) { return byte != std::byte{0}; });
  } else {
    std::copy(bytes.begin(), bytes.end(), tensor.storage().begin());
  }
  return tensor;
}

Tensor Tensor::reshaped(Shape shape) const {
  if (element_count(shape) != element_count(shape_)) {
    throw Error("cannot reshape " + type_text(element_type_, shape_) + " to " + shape_text(shape));
  }
  Tensor view = *this;
  view.shape_ = std::move(shape);
  return view;
}

std::size_t Tensor::hash() const {
  // Threads that race here store the same number.
  std::size_t elements = storage_->hash.load(std::memory_order_relaxed);
  if (elements == 0) {
    elements = std::hash<std::string_view>{}(as_text(bytes())) | 1U;
    if (!storage_->is_reused) storage_->hash.store(elements, std::memory_order_relaxed);
  }
  return Hash{}(std::tuple{element_type_, shape_, elements});
}

bool Tensor::operator==(const Tensor& other) const noexcept {
  return element_type_ == other.element_type_ && shape_ == other.shape_ &&
         (storage_ == other.storage_ || as_text(bytes()) == as_text(other.bytes()));
}

std::span<std::byte> Tensor::storage() const noexcept { return storage_->bytes; }

void Tensor::expect(ElementType type) const {
  if (type != element_type_) {
    throw Error("the elements of " + type_text(element_type_, shape_) + " are not " +
                std::string{name_of(type)});
  }
}

}  // namespace pleach::tensor

std::string pleach::Leaf<pleach::tensor::Tensor>::text(const tensor::Tensor& value) {
  constexpr std::size_t shown = 10;
  const std::string elements = tensor::dispatch_any(value.element_type(), [&]<class T>(T) {
    const std::span<const T> all = value.elements<T>();
    const auto first = all.first(std::min(all.size(), shown));
    return support::joined(
               first,
               [](T element) {
                 return to_text(std::conditional_t<std::is_class_v<T>, float, T>{element});
               }) +
           (all.size() > shown ? ", ..." : "");
  });
  return tensor::type_text(value.element_type(), value.shape()) + " {" + elements + '}';
}

std::pair<std::string, std::string_view> pleach::Leaf<pleach::tensor::Tensor>::to_bytes(
    const tensor::Tensor& value) {
  std::string head{static_cast<char>(value.element_type()),
                   static_cast<char>(value.shape().size())};
  head += tensor::as_text(std::span{value.shape()});
  return {std::move(head), tensor::as_text(value.bytes())};
}

pleach::tensor::Tensor pleach::Leaf<pleach::tensor::Tensor>::from_bytes(std::string_view bytes) {
  const std::span<const std::byte> all = std::as_bytes(std::span{bytes});
  tensor::Shape shape(all.size() < 2 ? 0 : std::to_integer<std::size_t>(all[1]));
  const std::span<std::byte> sizes = std::as_writable_bytes(std::span{shape});
  if (all.size() < 2 + sizes.size()) throw Error("a tensor ends before its shape does");
  std::copy_n(all.begin() + 2, sizes.size(), sizes.begin());
  return tensor::Tensor::from_bytes(static_cast<tensor::ElementType>(all[0]), shape,
                                    all.subspan(2 + sizes.size()));
}
