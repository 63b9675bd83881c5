#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

// The operators that describe a tensor, or make one from a description.

namespace pleach::tensor::operators {
namespace {

// The axes from Shape's `start` up to its `end`, which are clamped to the rank.
template <class Size>
std::span<const Size> listed_part(const Operands& in, const std::vector<Size>& shape) {
  const std::int64_t rank = std::ssize(shape);
  const auto place = [rank](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const auto* end = in.find<std::int64_t>("end");
  const std::int64_t first = place(in.get<std::int64_t>("start"));
  const std::int64_t last = std::max(first, end == nullptr ? rank : place(*end));
  return {shape.begin() + first, shape.begin() + last};
}

std::vector<Type> shape_rule(const Operands& in) {
  if (!in.type(0).ranked) return {with_rank(ElementType::int64, 1)};
  return {Type{ElementType::int64, {std::ssize(listed_part(in, in.type(0).shape))}}};
}

void shape_kernel(const Operands& in, Results& out) {
  const std::span<const std::int64_t> sizes = listed_part(in, in[0].shape());
  std::copy(sizes.begin(), sizes.end(), out.elements<std::int64_t>().begin());
}

std::vector<Type> size_rule(const Operands&) { return {Type{ElementType::int64}}; }

void size_kernel(const Operands& in, Results& out) {
  out.elements<std::int64_t>()[0] = element_count(in[0].shape());
}

std::vector<Type> fill_rule(const Operands& in) {
  const Tensor& value = in.get<Tensor>("value");
  check_single(type_of(value), "the value");
  check_list(in.type(0), "the shape");
  std::optional<Dimensions> sizes = list_entries(in, 0);
  if (!sizes) return {unranked(value.element_type())};
  checked_rank(sizes->size());
  std::for_each(sizes->begin(), sizes->end(), extent);
  return {Type{value.element_type(), std::move(*sizes)}};
}

void fill_kernel(const Operands& in, Results& out) {
  const Tensor& value = in.get<Tensor>("value");
  by_width(value.element_type(), [&]<class T>(T) {
    const std::span<T> elements = raw<T>(out.bytes());
    std::fill(elements.begin(), elements.end(), raw<T>(value)[0]);
  });
}

template <class T>
std::int64_t range_length(T start, T limit, T delta) {
  if (delta == 0) throw Error("delta must not be 0");
  if constexpr (std::is_floating_point_v<T>) {
    const double length = std::ceil((limit - start) / delta);
    return length < 0 ? 0 : checked_extent(length);
  } else {
    if (delta > 0 ? limit <= start : limit >= start) return 0;
    // The distance may not fit a signed integer.
    const auto bits = [](T number) { return static_cast<std::uint64_t>(number); };
    const std::uint64_t distance = bits(std::max(start, limit)) - bits(std::min(start, limit));
    const std::uint64_t length = (distance - 1) / (delta > 0 ? bits(delta) : 0 - bits(delta)) + 1;
    if (std::cmp_greater(length, max_extent)) throw Error("the range is too long");
    return static_cast<std::int64_t>(length);
  }
}

// Counting from 0 in steps of 1 up to a symbol gives that many elements.
Dimension symbolic_length(const Operands& in) {
  const auto& limit = in.at(1).elements;
  const bool counts = limit && std::holds_alternative<Symbolic>(limit->front()) && in.known(0) &&
                      in.known(2) && Indices{in[0]}[0] == 0 && Indices{in[2]}[0] == 1;
  return counts ? limit->front() : Unknown{};
}

std::vector<Type> range_rule(const Operands& in) {
  using enum ElementType;
  check_among(in.type(0).element, {float32, float64, int32, int64}, "the element type");
  Type result = with_rank(Signed::check(in, 3), 1);
  check_single(in.type(0), "start");
  check_single(in.type(1), "limit");
  check_single(in.type(2), "delta");
  if (!in.known(0) || !in.known(1) || !in.known(2)) {
    return {Type{result.element, {symbolic_length(in)}}};
  }
  Signed::dispatch(in.type(0), [&]<class T>(T) {
    result.shape[0] =
        range_length(in[0].elements<T>()[0], in[1].elements<T>()[0], in[2].elements<T>()[0]);
  });
  return {result};
}

void range_kernel(const Operands& in, Results& out) {
  Signed::dispatch(in.type(0), [&]<class T>(T) {
    // Every element fits a `T`, but the product on the way to it may not.
    using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    const auto start = static_cast<Wide>(in[0].elements<T>()[0]);
    const auto delta = static_cast<Wide>(in[2].elements<T>()[0]);
    const std::span<T> elements = out.elements<T>();
    for (std::size_t at = 0; at < elements.size(); ++at) {
      elements[at] = static_cast<T>(start + static_cast<Wide>(at) * delta);
    }
  });
}

}  // namespace

std::vector<Dimension> listed_dimensions(const Operands& in) {
  const std::span<const Dimension> part = listed_part(in, in.type(0).shape);
  return {part.begin(), part.end()};
}

// Range's `stash_type` is the precision of arithmetic on 16-bit floats, and bears on no others.
std::vector<Operator> generating_operators() {
  using enum AttributeType;
  return {{.name = "Shape",
           .attributes = {{"start", integer, 0}, {"end", integer}},
           .type_rule = shape_rule,
           .kernel = shape_kernel},
          {.name = "Size", .type_rule = size_rule, .kernel = size_kernel},
          {.name = "ConstantOfShape",
           .attributes = {{"value", tensor, Tensor::of<float>({1}, {0.0F})}},
           .type_rule = fill_rule,
           .kernel = fill_kernel},
          {.name = "Range",
           .inputs = {3},
           .attributes = {{"stash_type", integer, 1}},
           .type_rule = range_rule,
           .kernel = range_kernel}};
}

}  // namespace pleach::tensor::operators
