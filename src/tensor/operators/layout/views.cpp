#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <string>
#include <utility>

// The operators that change only the shape. They have no kernel to check a value, so their rules
// fix no shape whose value they have not seen.

namespace pleach::tensor::operators {
namespace {

bool is_symbolic(const Dimension& dimension) { return std::holds_alternative<Symbolic>(dimension); }

// A call of Reshape, with what is known of each entry of the new shape.
class NewShape {
 public:
  NewShape(const Type& data, Dimensions entries, bool allow_zero)
      : data_{data}, entries_{std::move(entries)}, allow_zero_{allow_zero} {
    if (std::count(entries_.begin(), entries_.end(), Dimension{-1}) > 1) {
      throw Error("the new shape has more than one -1");
    }
    for (std::size_t axis = 0; axis < entries_.size(); ++axis) result_.push_back(requested(axis));
    product_of(result_);  // It must not be too large.
  }

  Dimensions resolve() && {
    if (!data_.ranked) return std::move(result_);
    if (const std::optional<std::size_t> axis = open_axis()) {
      result_[*axis] = left_over(*axis);
    } else if (differ(product_of(data_.shape), product_of(result_))) {
      refuse();
    }
    return std::move(result_);
  }

 private:
  bool copies(std::size_t axis) const { return !allow_zero_ && fixed(entries_[axis]) == 0; }

  Dimension requested(std::size_t axis) const {
    const Dimension& entry = entries_[axis];
    const bool has_source = axis < data_.shape.size();
    if (copies(axis)) {
      if (data_.ranked && !has_source) throw Error("a 0 in the new shape has no dimension to copy");
      return has_source ? data_.shape[axis] : Unknown{};
    }
    if (fixed(entry)) return fixed(entry) == -1 ? Unknown{} : entry;
    // A symbol may be 0, which copies. That is harmless if it copies itself, or is an error.
    const bool holds = allow_zero_ || (has_source ? data_.shape[axis] == entry : data_.ranked);
    return holds ? entry : Unknown{};
  }

  // The axis that takes what the others leave: a -1, or the only one that is not a positive number.
  std::optional<std::size_t> open_axis() const {
    const auto marked = std::find(entries_.begin(), entries_.end(), Dimension{-1});
    if (marked != entries_.end()) return marked - entries_.begin();
    const auto is_open = [](const Dimension& size) { return fixed(size).value_or(0) == 0; };
    const auto open = std::find_if(result_.begin(), result_.end(), is_open);
    if (result_.size() < 2 || open == result_.end() || *open != Dimension{} ||
        std::any_of(open + 1, result_.end(), is_open)) {
      return std::nullopt;
    }
    return open - result_.begin();
  }

  // The other axes are not empty in any call that succeeds, so those on both sides cancel.
  Dimension left_over(std::size_t open) const {
    Dimensions have = data_.shape;
    Dimensions want = result_;
    want[open] = 1;
    for (std::size_t axis = 0; axis < want.size(); ++axis) {
      if (copies(axis) && !fixed(want[axis])) have[axis] = want[axis] = 1;
    }
    for (Dimension& size : want) {
      const auto same = std::find(have.begin(), have.end(), size);
      if (is_symbolic(size) && same != have.end()) *same = size = 1;
    }
    const std::optional<std::int64_t> divisor = fixed(product_of(want));
    if (!divisor) return Unknown{};
    if (*divisor == 0) refuse();
    const auto numbers = std::partition(have.begin(), have.end(), std::not_fn(fixed));
    const std::int64_t count = *fixed(product_of({numbers, have.end()}));
    if (count % *divisor != 0) {
      if (fixed_shape(data_)) refuse();
      return Unknown{};
    }
    have.erase(numbers, have.end());
    have.emplace_back(count / *divisor);
    return product_of(have);
  }

  [[noreturn]] void refuse() const {
    const auto text = [](const Dimension& size) {
      return fixed(size) ? std::to_string(*fixed(size)) : "?";
    };
    throw Error("cannot arrange " + text(product_of(data_.shape)) + " elements as [" +
                support::joined(entries_, text) + ']');
  }

  const Type& data_;
  Dimensions entries_;
  bool allow_zero_;
  Dimensions result_;
};

std::vector<Type> reshape_rule(const Operands& in) {
  const Type& data = in.type(0);
  const bool allow_zero = flag(in, "allowzero");
  check_list(in.type(1), "the new shape");
  std::optional<Dimensions> entries = list_entries(in, 1);
  if (!entries) return {unranked(data.element)};
  checked_rank(entries->size());
  return {Type{data.element, NewShape{data, std::move(*entries), allow_zero}.resolve()}};
}

std::vector<Type> flatten_rule(const Operands& in) {
  const Type& data = in.type(0);
  const std::int64_t axis = in.get<std::int64_t>("axis");
  if (!data.ranked) return {Type{data.element, {axis == 0 ? Dimension{1} : Unknown{}, Unknown{}}}};
  const std::span<const Dimension> shape = data.shape;
  const std::size_t cut = axis == std::ssize(shape) ? shape.size() : axis_index(axis, shape.size());
  return {Type{data.element, {product_of(shape.first(cut)), product_of(shape.subspan(cut))}}};
}

Type without_ones(Type type) {
  if (!fixed_shape(type)) return unranked(type.element);
  std::erase(type.shape, Dimension{1});
  return type;
}

std::vector<Type> squeeze_rule(const Operands& in) {
  const Type& data = in.type(0);
  if (!in.given(1)) return {without_ones(data)};
  check_list(in.type(1), "the axes");
  const std::optional<std::size_t> count = list_length(in.type(1));
  const std::size_t rank = data.shape.size();
  if (!data.ranked || !count) return {unranked(data.element)};
  if (!in.known(1)) {
    return {*count < rank ? with_rank(data.element, rank - *count) : unranked(data.element)};
  }
  const AxisList axes{Indices{in[1]}, checked_rank(rank)};
  Dimensions result;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (!axes.contains(axis)) {
      result.push_back(data.shape[axis]);
    } else if (differ(data.shape[axis], 1)) {
      throw Error("cannot remove axis " + std::to_string(axis) + ", whose size is not 1");
    }
  }
  return {Type{data.element, std::move(result)}};
}

std::vector<Type> unsqueeze_rule(const Operands& in) {
  const Type& data = in.type(0);
  check_list(in.type(1), "the axes");
  const std::optional<std::size_t> count = list_length(in.type(1));
  if (!data.ranked || !count) return {unranked(data.element)};
  Type result = with_rank(data.element, data.shape.size() + *count);
  if (!in.known(1)) return {result};
  const AxisList axes{Indices{in[1]}, result.shape.size()};
  auto next = data.shape.begin();
  for (std::size_t axis = 0; axis < result.shape.size(); ++axis) {
    result.shape[axis] = axes.contains(axis) ? Dimension{1} : *next++;
  }
  return {result};
}

std::vector<Type> identity_rule(const Operands& in) { return {in.type(0)}; }

}  // namespace

std::vector<Operator> view_operators() {
  using enum AttributeType;
  return {{.name = "Reshape",
           .inputs = {2},
           .attributes = {{"allowzero", integer, 0}},
           .type_rule = reshape_rule,
           .is_view = true},
          {.name = "Flatten",
           .attributes = {{"axis", integer, 1}},
           .type_rule = flatten_rule,
           .is_view = true},
          {.name = "Squeeze", .inputs = {1, 2}, .type_rule = squeeze_rule, .is_view = true},
          {.name = "Unsqueeze", .inputs = {2}, .type_rule = unsqueeze_rule, .is_view = true},
          {.name = "Identity", .type_rule = identity_rule, .is_view = true}};
}

}  // namespace pleach::tensor::operators
