#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/rules.hpp"

#include <algorithm>

namespace pleach::tensor::operators {
namespace {

// The number of elements in a shape, if every dimension is fixed.
std::optional<std::int64_t> count_of(const Dimensions& dimensions) {
  Shape shape;
  for (const Dimension& dimension : dimensions) {
    if (!fixed(dimension)) return std::nullopt;
    shape.push_back(*fixed(dimension));
  }
  return element_count(shape);
}

// The shape that `sizes` asks for, with 1 standing in for -1.
Dimensions requested(const Type& data, std::span<const std::int64_t> sizes, bool allow_zero) {
  Dimensions result;
  for (const std::int64_t size : sizes) {
    if (size != 0 || allow_zero) {
      result.emplace_back(size == -1 ? 1 : size);
    } else if (!data.ranked) {
      result.emplace_back(Unknown{});
    } else if (result.size() < data.shape.size()) {
      result.push_back(data.shape[result.size()]);
    } else {
      throw Error("a 0 in the new shape has no dimension to copy");
    }
  }
  return result;
}

// What a -1 in `sizes` stands for, after checking that the elements of `data` can fill `shape`.
Dimension left_over(const Type& data, const Dimensions& shape,
                    std::span<const std::int64_t> sizes) {
  const std::optional<std::int64_t> want = count_of(shape);
  if (!want || !data.ranked) return Unknown{};
  const std::optional<std::int64_t> have = count_of(data.shape);
  if (!have) return Unknown{};
  const bool open = std::find(sizes.begin(), sizes.end(), -1) != sizes.end();
  if (open ? *want == 0 || *have % *want != 0 : *have != *want) {
    throw Error("cannot arrange " + std::to_string(*have) + " elements as " +
                to_text(Shape(sizes.begin(), sizes.end())));
  }
  return open ? *have / *want : 1;
}

std::vector<Type> type_rule(const Operands& in) {
  const Type& data = in.type(0);
  check_list(in.type(1), "the new shape");
  if (!in.known(1)) return {unranked(data.element)};

  const std::span<const std::int64_t> sizes = in[1].elements<std::int64_t>();
  if (std::count(sizes.begin(), sizes.end(), -1) > 1) {
    throw Error("the new shape has more than one -1");
  }
  Dimensions result = requested(data, sizes, flag(in, "allowzero"));
  const Dimension rest = left_over(data, result, sizes);
  if (const auto open = std::find(sizes.begin(), sizes.end(), -1); open != sizes.end()) {
    result[open - sizes.begin()] = rest;
  }
  return {Type{data.element, std::move(result)}};
}

}  // namespace

Operator reshape() {
  return {.name = "Reshape",
          .inputs = {2},
          .attributes = {{"allowzero", AttributeType::integer, 0}},
          .type_rule = type_rule,
          .is_view = true};
}

}  // namespace pleach::tensor::operators
