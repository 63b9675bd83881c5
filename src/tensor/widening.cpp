#include "tensor/widening.hpp"

#include "tensor/operators/math/arithmetic.hpp"

#include <algorithm>

namespace pleach::tensor {
namespace {

template <class From, class To>
void convert_all(std::span<const From> source, std::span<std::byte> target) {
  std::transform(source.data(), source.data() + source.size(), raw<To>(target).data(),
                 [](From each) {
                   if constexpr (std::is_class_v<To>) {
                     return To{static_cast<float>(each)};
                   } else {
                     return operators::converted<To>(each);
                   }
                 });
}

template <class From>
void convert_from(const Tensor& source, ElementType type, std::span<std::byte> target) {
  constexpr ElementType wide = widened(element_type_of<From>);
  if constexpr (wide == element_type_of<From> || std::is_same_v<From, std::uint64_t>) {
    dispatch_any(type,
                 [&]<class To>(To) { convert_all<From, To>(source.elements<From>(), target); });
  } else if (type == wide) {
    using Integer = std::conditional_t<wide == ElementType::int32, std::int32_t, std::int64_t>;
    convert_all<From, std::conditional_t<std::is_class_v<From>, float, Integer>>(
        source.elements<From>(), target);
  } else {
    convert(converted(source, wide), type, target);
  }
}

}  // namespace

void convert(const Tensor& source, ElementType type, std::span<std::byte> target) {
  dispatch_any(source.element_type(),
               [&]<class From>(From) { convert_from<From>(source, type, target); });
}

Tensor converted(const Tensor& source, ElementType type) {
  if (source.element_type() == type) return source;
  return dispatch_any(type, [&]<class T>(T) {
    return Tensor::build<T>(source.shape(), [&](std::span<T> all) {
      convert(source, type, std::as_writable_bytes(all));
    });
  });
}

}  // namespace pleach::tensor
