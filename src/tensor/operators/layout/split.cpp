#include "support/errors.hpp"
#include "tensor/operators/layout/copy_rows.hpp"
#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

namespace pleach::tensor::operators {
namespace {

bool has_count(const Operands& in) { return in.find<std::int64_t>("num_outputs") != nullptr; }

void check_form(const Operands& in) {
  const auto parts = static_cast<std::int64_t>(in.output_count());
  if (has_count(in) && in.get<std::int64_t>("num_outputs") != parts) {
    throw Error("num_outputs must be the number of outputs, " + std::to_string(parts));
  }
  if (!in.given(1)) return;
  if (has_count(in)) throw Error("it takes the sizes or num_outputs, not both");
  check_list(in.type(1), "the sizes");
  if (in.type(1).ranked && differ(in.type(1).shape[0], parts)) {
    throw Error("there must be one size for each of " +
                support::counted(in.output_count(), "output"));
  }
}

Dimensions listed_parts(std::span<const std::int64_t> sizes, const Dimension& whole) {
  std::int64_t total = 0;
  for (const std::int64_t size : sizes) {
    if (size < 0 || size > std::numeric_limits<std::int64_t>::max() - total) {
      throw Error("the size " + std::to_string(size) + " is out of range");
    }
    total += size;
  }
  if (differ(whole, total)) {
    throw Error("the sizes add up to " + std::to_string(total) + ", not to the size of the axis");
  }
  return {sizes.begin(), sizes.end()};
}

// The parts are equal, except that with `num_outputs` the last may be smaller.
Dimensions even_parts(const Operands& in, std::int64_t whole) {
  const auto count = static_cast<std::int64_t>(in.output_count());
  const std::int64_t size = whole / count + (whole % count == 0 ? 0 : 1);
  const std::int64_t shortfall = (count - whole % count) % count;
  if (shortfall > (has_count(in) ? size : 0)) {
    throw Error("cannot cut " + std::to_string(whole) + " evenly into " +
                support::counted(in.output_count(), "part"));
  }
  Dimensions parts(in.output_count(), size);
  parts.back() = size - shortfall;
  return parts;
}

Dimensions parts_of(const Operands& in, const Dimension& whole) {
  if (in.given(1)) {
    if (in.known(1)) return listed_parts(in[1].elements<std::int64_t>(), whole);
    return in.at(1).elements.value_or(Dimensions(in.output_count()));
  }
  if (const auto size = extent(whole)) return even_parts(in, *size);
  return in.output_count() == 1 ? Dimensions{whole} : Dimensions(in.output_count());
}

std::vector<Type> split_rule(const Operands& in) {
  check_form(in);
  std::vector<Type> types(in.output_count(), in.type(0));
  if (!in.type(0).ranked) return types;
  const std::size_t axis = stated_axis(in);
  const Dimensions parts = parts_of(in, in.type(0).shape[axis]);
  for (std::size_t index = 0; index < types.size(); ++index)
    types[index].shape[axis] = parts[index];
  return types;
}

// A row is all that lies under one index of the outer axes. Each part takes a run of every row.
void split_kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const std::int64_t rows = count_between(shape, 0, stated_axis(in));
  by_width(in[0].element_type(), [&]<class T>(T) {
    const std::span<const T> whole = raw<T>(in[0]);
    const std::int64_t row_size = std::ssize(whole) / rows;
    std::int64_t start = 0;
    for (std::size_t index = 0; index < in.output_count(); ++index) {
      const std::span<T> part = raw<T>(out.bytes(index));
      if (part.empty()) continue;
      const std::int64_t run = std::ssize(part) / rows;
      copy_rows<T>({whole.data() + start, rows, run, row_size}, part.data(), run);
      start += run;
    }
  });
}

Dimension sum_of(const Dimension& a, const Dimension& b) {
  if (fixed(a) && fixed(b)) return checked_extent(*extent(a) + *extent(b));
  if (fixed(a) == 0) return b;
  return fixed(b) == 0 ? a : Unknown{};
}

// Adds `part` to `whole` along `axis`. On the others they are equal, so the better known is kept.
void append(Dimensions& whole, const Dimensions& part, std::size_t axis) {
  if (part.size() != whole.size()) throw Error("the ranks differ");
  for (std::size_t index = 0; index < whole.size(); ++index) {
    if (index == axis) {
      whole[index] = sum_of(whole[index], part[index]);
    } else if (differ(whole[index], part[index])) {
      throw Error("the sizes of axis " + std::to_string(index) + " differ");
    } else if (fixed(part[index]) || whole[index] == Dimension{}) {
      whole[index] = part[index];
    }
  }
}

std::vector<Type> concat_rule(const Operands& in) {
  const std::int64_t axis = in.get<std::int64_t>("axis");
  Type result = unranked(in.type(0).element);
  bool all_ranked = true;
  for (std::size_t index = 0; index < in.size(); ++index) {
    const Type& part = in.type(index);
    if (part.element != result.element) throw Error("the element types differ");
    if (!part.ranked) {
      all_ranked = false;
    } else if (result.ranked) {
      append(result.shape, part.shape, axis_index(axis, result.shape.size()));
    } else {
      result = part;
    }
  }
  if (!result.ranked) return {result};
  Dimension& joined = result.shape[axis_index(axis, result.shape.size())];
  if (!all_ranked) joined = Unknown{};
  return {result};
}

void concat_kernel(const Operands& in, Results& out) {
  const std::size_t axis = stated_axis(in);
  const std::int64_t rows = count_between(out.shape(), 0, axis);
  by_width(in[0].element_type(), [&]<class T>(T) {
    const std::span<T> whole = raw<T>(out.bytes());
    const std::int64_t row_size = std::ssize(whole) / rows;
    std::int64_t start = 0;
    for (std::size_t index = 0; index < in.size(); ++index) {
      const std::span<const T> part = raw<T>(in[index]);
      if (part.empty()) continue;
      const std::int64_t run = std::ssize(part) / rows;
      copy_rows<T>({part.data(), rows, run, run}, whole.data() + start, row_size);
      start += run;
    }
  });
}

}  // namespace

std::vector<Operator> splitting_operators() {
  using enum AttributeType;
  return {{.name = "Concat",
           .inputs = {1, max_parts},
           .attributes = {{"axis", integer}},
           .type_rule = concat_rule,
           .kernel = concat_kernel},
          {.name = "Split",
           .inputs = {1, 2},
           .outputs = {1, max_parts},
           .attributes = {{"axis", integer, 0}, {"num_outputs", integer}},
           .type_rule = split_rule,
           .kernel = split_kernel}};
}

}  // namespace pleach::tensor::operators
