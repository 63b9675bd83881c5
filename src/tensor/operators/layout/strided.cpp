#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/layout/walk.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

// The operators whose output is a walk over their input, with a fixed step along each axis.

namespace pleach::tensor::operators {
namespace {

std::size_t source_axis(const Integers* perm, std::size_t axis, std::size_t rank) {
  return perm != nullptr ? static_cast<std::size_t>((*perm)[axis]) : rank - 1 - axis;
}

std::vector<Type> transpose_rule(const Operands& in) {
  const Type& data = in.type(0);
  const auto* perm = in.find<Integers>("perm");
  if (!data.ranked && perm == nullptr) return {data};
  Type result = with_rank(data.element, data.ranked ? data.shape.size() : perm->size());
  const std::size_t rank = result.shape.size();
  if (perm != nullptr &&
      (AxisList{Indices{*perm}, rank}.size() != rank ||
       std::any_of(perm->begin(), perm->end(), [](auto at) { return at < 0; }))) {
    throw Error("perm must list each of the " + std::to_string(rank) + " axes, counted from 0");
  }
  for (std::size_t axis = 0; axis < data.shape.size(); ++axis) {
    result.shape[axis] = data.shape[source_axis(perm, axis, rank)];
  }
  return {result};
}

void transpose_kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const auto* perm = in.find<Integers>("perm");
  Walk walk;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t source = source_axis(perm, axis, shape.size());
    walk.add(shape[source], stride(shape, source));
  }
  walk.copy(in[0], 0, out.bytes());
}

std::vector<Type> expand_rule(const Operands& in) {
  const Type& data = in.type(0);
  check_list(in.type(1), "the shape");
  const std::optional<Dimensions> sizes = list_entries(in, 1);
  if (!sizes || !data.ranked) return {unranked(data.element)};
  checked_rank(sizes->size());
  std::for_each(sizes->begin(), sizes->end(), extent);
  return {Type{data.element, broadcast(data.shape, *sizes)}};
}

void expand_kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const Shape& result = out.shape();
  // The rule can fix the result without the sizes, if the input has no axis to stretch.
  const std::span<const std::int64_t> sizes = in[1].elements<std::int64_t>();
  const auto fits_axis = [](std::int64_t size, std::int64_t axis) {
    return size == 1 || size == axis;
  };
  if (!std::equal(sizes.rbegin(), sizes.rend(), result.rbegin(), fits_axis)) {
    throw Error("the shapes do not broadcast");
  }
  const std::size_t added = result.size() - shape.size();
  Walk walk;
  for (std::size_t axis = 0; axis < result.size(); ++axis) {
    const bool repeats = axis < added || shape[axis - added] == 1;
    walk.add(result[axis], repeats ? 0 : stride(shape, axis - added));
  }
  walk.copy(in[0], 0, out.bytes());
}

enum SliceInput : std::size_t { starts_input = 1, ends_input, axes_input, steps_input };

// The part of one axis that Slice takes. With fewer than two elements, the step is 1.
struct Cut {
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::int64_t length = 0;
};

Cut cut_of(std::int64_t size, std::int64_t start, std::int64_t end, std::int64_t step) {
  if (size == 0) return {};
  const auto place = [size](std::int64_t index, std::int64_t low, std::int64_t high) {
    return std::clamp(index < 0 ? index + size : index, low, high);
  };
  start = place(start, 0, step > 0 ? size : size - 1);
  end = step > 0 ? place(end, 0, size) : place(end, -1, size - 1);
  const std::int64_t distance = step > 0 ? end - start : start - end;
  if (distance <= 0) return {};
  const std::int64_t length = 1 + std::abs((distance - 1) / step);
  return {start, length == 1 ? 1 : step, length};
}

// Whether a cut takes all of an axis, whatever its size.
bool takes_all(const Dimension& size, std::int64_t start, const Dimension& end, std::int64_t step) {
  if (step == 1) {
    const bool to_end = fixed(end) ? *fixed(end) >= max_extent : end == size;
    return (start == 0 || start <= -max_extent) && to_end;
  }
  return step == -1 && (start == -1 || start >= max_extent) && fixed(end).value_or(0) < -max_extent;
}

Dimension cut_length(const Dimension& size, const Dimension& start, const Dimension& end,
                     const Dimension& step) {
  if (fixed(step) == 0) throw Error("a step must not be 0");
  if (!fixed(start) || !fixed(step)) return Unknown{};
  if (fixed(size) && fixed(end)) {
    return cut_of(*extent(size), *fixed(start), *fixed(end), *fixed(step)).length;
  }
  return takes_all(size, *fixed(start), end, *fixed(step)) ? size : Unknown{};
}

// The length that the lists share, if any has a fixed one.
std::optional<std::size_t> check_slice_lists(const Operands& in) {
  constexpr std::array names = {"the starts", "the ends", "the axes", "the steps"};
  std::optional<std::size_t> count;
  for (std::size_t index = starts_input; index < in.size(); ++index) {
    if (index >= axes_input && !in.given(index)) continue;
    check_index_list(in.type(index), names[index - starts_input]);
    const std::optional<std::size_t> length = list_length(in.type(index));
    if (count && length && count != length) {
      throw Error("the starts, ends, axes and steps must have the same length");
    }
    if (length) count = length;
  }
  return count;
}

AxisList sliced_axes(const Operands& in, std::size_t count) {
  const std::size_t rank = in.type(0).shape.size();
  return in.given(axes_input) ? AxisList{Indices{in[axes_input]}, rank} : AxisList{count, rank};
}

std::vector<Type> slice_rule(const Operands& in) {
  Type result = in.type(0);
  const std::optional<std::size_t> count = check_slice_lists(in);
  if (!result.ranked) return {result};
  if (count > result.shape.size()) throw Error("there are more starts than axes");
  if (!count || (in.given(axes_input) && !in.known(axes_input))) {
    return {with_rank(result.element, result.shape.size())};
  }
  const auto entries = [&](std::size_t index) {
    return list_entries(in, index).value_or(Dimensions(*count));
  };
  const Dimensions starts = entries(starts_input);
  const Dimensions ends = entries(ends_input);
  const Dimensions steps = in.given(steps_input) ? entries(steps_input) : Dimensions(*count, 1);
  const AxisList axes = sliced_axes(in, *count);
  for (std::size_t at = 0; at < axes.size(); ++at) {
    Dimension& size = result.shape[axes[at]];
    size = cut_length(size, starts[at], ends[at], steps[at]);
  }
  return {result};
}

void slice_kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const Indices starts{in[starts_input]};
  const Indices ends{in[ends_input]};
  const AxisList axes = sliced_axes(in, starts.size());
  std::array<Cut, max_axes> cuts;
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const std::int64_t step = in.given(steps_input) ? Indices{in[steps_input]}[at] : 1;
    cuts[axes[at]] = cut_of(shape[axes[at]], starts[at], ends[at], step);
  }
  Walk walk;
  std::int64_t start = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    start += cuts[axis].start * stride(shape, axis);
    walk.add(out.shape()[axis], cuts[axis].step * stride(shape, axis));
  }
  walk.copy(in[0], start, out.bytes());
}

}  // namespace

std::vector<Operator> strided_operators() {
  using enum AttributeType;
  return {{.name = "Transpose",
           .attributes = {{"perm", integers}},
           .type_rule = transpose_rule,
           .kernel = transpose_kernel},
          {.name = "Expand", .inputs = {2}, .type_rule = expand_rule, .kernel = expand_kernel},
          {.name = "Slice", .inputs = {3, 5}, .type_rule = slice_rule, .kernel = slice_kernel}};
}

}  // namespace pleach::tensor::operators
