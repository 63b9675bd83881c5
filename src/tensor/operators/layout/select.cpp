#include "tensor/operators/layout/copy_rows.hpp"
#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <string>

// The operators that choose among elements or values by the value of an input.

namespace pleach::tensor::operators {
namespace {

void check_indices(const Indices& indices, std::int64_t size) {
  for (std::size_t at = 0; at < indices.size(); ++at) checked_index(indices[at], size);
}

std::vector<Type> gather_rule(const Operands& in) {
  const Type& data = in.type(0);
  const Type& indices = in.type(1);
  check_index_type(indices, "the indices");
  if (!data.ranked) return {data};
  const std::size_t axis = stated_axis(in);
  if (!indices.ranked) return {unranked(data.element)};
  checked_rank(data.shape.size() - 1 + indices.shape.size());
  Type result = data;
  const auto place = result.shape.erase(result.shape.begin() + static_cast<std::ptrdiff_t>(axis));
  result.shape.insert(place, indices.shape.begin(), indices.shape.end());
  // Many indices are left to the kernel, unless the result is empty and it will not be called.
  if (const auto size = extent(data.shape[axis]); size && in.known(1)) {
    const Indices known{in[1]};
    if (known.size() <= max_axes || fixed(product_of(result.shape)) == 0) {
      check_indices(known, *size);
    }
  }
  return {result};
}

void gather_kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const std::size_t axis = stated_axis(in);
  const std::int64_t size = shape[axis];
  const std::int64_t rows = count_between(shape, 0, axis);
  const std::int64_t run = stride(shape, axis);
  const Indices indices{in[1]};
  check_indices(indices, size);
  by_width(in[0].element_type(), [&]<class T>(T) {
    const T* source = raw<T>(in[0]).data();
    T* target = raw<T>(out.bytes()).data();
    for (std::int64_t row = 0; row < rows; ++row, source += size * run) {
      for (std::size_t at = 0; at < indices.size(); ++at) {
        const std::int64_t index = indices[at] < 0 ? indices[at] + size : indices[at];
        target = copy_run(source + index * run, run, target);
      }
    }
  });
}

// The input that the first output is, given the condition.
std::size_t first_chosen(const Operands& in) {
  return in[0].elements<bool>()[0] ? 1 : 1 + in.output_count();
}

Type in_common(const Type& a, const Type& b) {
  if (a.element != b.element) throw Error("the element types of the branches differ");
  if (!a.ranked || !b.ranked || a.shape.size() != b.shape.size()) return unranked(a.element);
  Type result = a;
  for (std::size_t axis = 0; axis < a.shape.size(); ++axis) {
    if (a.shape[axis] != b.shape[axis]) result.shape[axis] = Unknown{};
  }
  return result;
}

std::vector<Type> choice_rule(const Operands& in) {
  const std::size_t count = in.output_count();
  if (in.size() != 1 + 2 * count) {
    throw Error("it takes a condition, and a value from each branch for each output");
  }
  if (in.type(0).element != ElementType::boolean) throw Error("the condition must be a bool");
  check_single(in.type(0), "the condition");
  std::vector<Type> types(count);
  for (std::size_t index = 0; index < count; ++index) {
    types[index] = in.known(0) ? in.type(first_chosen(in) + index)
                               : in_common(in.type(1 + index), in.type(1 + count + index));
  }
  return types;
}

void choice_kernel(const Operands& in, Results& out) {
  for (std::size_t index = 0; index < in.output_count(); ++index) {
    out.share(in[first_chosen(in) + index], index);
  }
}

}  // namespace

std::vector<Operator> choosing_operators() {
  using enum AttributeType;
  return {{.name = "Gather",
           .inputs = {2},
           .attributes = {{"axis", integer, 0}},
           .type_rule = gather_rule,
           .kernel = gather_kernel},
          {.name = "If",
           .inputs = {3, 1 + 2 * max_parts},
           .outputs = {1, max_parts},
           .type_rule = choice_rule,
           .kernel = choice_kernel,
           .is_choice = true}};
}

}  // namespace pleach::tensor::operators
