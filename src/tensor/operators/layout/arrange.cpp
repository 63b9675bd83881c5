#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/layout/walk.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/steps.hpp"

// The operators that lay elements out in a pattern: tiles, triangles, blocks and masks.

namespace pleach::tensor::operators {
namespace {

Dimension times(const Dimension& a, const Dimension& b) { return product_of(Dimensions{a, b}); }

std::vector<Type> tile_rule(const Operands& in) {
  check_list(in.type(1), "the repeats");
  Type result = in.type(0);
  if (!result.ranked) return {result};
  const Dimensions repeats = list_entries(in, 1).value_or(Dimensions(result.shape.size()));
  if (repeats.size() != result.shape.size())
    throw Error("the repeats must have an element for each axis");
  std::transform(repeats.begin(), repeats.end(), result.shape.begin(), result.shape.begin(), times);
  return {result};
}

void tile_kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  Walk walk;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    walk.add(out.shape()[axis] / shape[axis], 0);
    walk.add(shape[axis], stride(shape, axis));
  }
  walk.copy(in[0], 0, out.bytes());
}

std::vector<Type> triangle_rule(const Operands& in) {
  flag(in, "upper");
  if (in.type(0).ranked && in.type(0).shape.size() < 2)
    throw Error("the input needs at least two axes");
  if (in.given(1)) {
    check_index_type(in.type(1), "k");
    check_single(in.type(1), "k");
  }
  return {in.type(0)};
}

void triangle_kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const std::int64_t rows = shape.end()[-2], columns = shape.back();
  const std::int64_t diagonal = std::clamp(in.given(1) ? Indices{in[1]}[0] : 0, -rows, columns);
  const bool is_upper = flag(in, "upper");
  const auto width = static_cast<std::int64_t>(byte_count(in[0].element_type(), {}));
  const std::span<std::byte> all = out.bytes();
  std::copy(in[0].bytes().begin(), in[0].bytes().end(), all.begin());
  for (std::int64_t row = 0; row * columns * width < std::ssize(all); ++row) {
    const std::int64_t edge =
        std::clamp<std::int64_t>(row % rows + diagonal + (is_upper ? 0 : 1), 0, columns);
    std::fill_n(all.data() + (row * columns + (is_upper ? 0 : edge)) * width,
                (is_upper ? edge : columns - edge) * width, std::byte{});
  }
}

template <bool ToSpace>
std::vector<Type> blocks_rule(const Operands& in) {
  if (ToSpace) named_option<int>(in, "mode", {"DCR", "CRD"});
  const std::int64_t block = in.get<std::int64_t>("blocksize");
  if (block < 1 || block > 1 << 20) throw Error("blocksize must be from 1 to 2^20");
  check_shape(in.type(0), Dimensions(4), "the input");
  Dimensions shape = shape_or_unknown(in.type(0), 4);
  for (std::size_t axis = 1; axis < 4; ++axis) {
    const std::int64_t factor = axis == 1 ? block * block : block;
    const std::optional<std::int64_t> size = extent(shape[axis]);
    const bool shrinks = (axis == 1) == ToSpace;
    if (shrinks && size.value_or(0) % factor != 0)
      throw Error("axis " + std::to_string(axis) + " does not divide into blocks");
    shape[axis] = !shrinks ? times(shape[axis], factor)
                  : size   ? Dimension{*size / factor}
                           : Unknown{};
  }
  return {Type{in.type(0).element, shape}};
}

// The input is seen with six axes, which are then put in another order.
template <bool ToSpace>
void blocks_kernel(const Operands& in, Results& out) {
  const std::int64_t block = in.get<std::int64_t>("blocksize");
  const Shape &x = in[0].shape(), &y = out.shape();
  const bool is_depth_first = ToSpace && in.get<std::string>("mode") == "DCR";
  const Shape seen = !ToSpace         ? Shape{x[0], x[1], y[2], block, y[3], block}
                     : is_depth_first ? Shape{x[0], block, block, y[1], x[2], x[3]}
                                      : Shape{x[0], y[1], block, block, x[2], x[3]};
  Walk walk;
  for (const int axis : !ToSpace         ? std::array{0, 3, 5, 1, 2, 4}
                        : is_depth_first ? std::array{0, 3, 4, 1, 5, 2}
                                         : std::array{0, 1, 4, 2, 5, 3}) {
    walk.add(seen[axis], stride(seen, axis));
  }
  walk.copy(in[0], 0, out.bytes());
}

std::size_t hot_axis(const Operands& in) {
  return axis_index(in.get<std::int64_t>("axis"), in.type(0).shape.size() + 1);
}

std::vector<Type> one_hot_rule(const Operands& in) {
  Numbers::check(in.type(0), "the indices");
  Numbers::check(in.type(1), "the depth");
  check_single(in.type(1), "the depth");
  check_shape(in.type(2), {2}, "the values");
  Type result{in.type(2).element, in.type(0).shape, in.type(0).ranked};
  if (!result.ranked) return {result};
  const Dimension depth =
      in.known(1) ? checked_extent(Indices{converted(in[1], ElementType::int64)}[0]) : Dimension{};
  result.shape.insert(result.shape.begin() + static_cast<std::ptrdiff_t>(hot_axis(in)), depth);
  checked_rank(result.shape.size());
  return {result};
}

// An index that is out of range turns nothing on.
void one_hot_kernel(const Operands& in, Results& out) {
  const Tensor whole = Steps{out}.cast(in[0], ElementType::int64);
  const std::span<const std::int64_t> indices = whole.elements<std::int64_t>();
  const AroundAxes axes{out.shape(), hot_axis(in), hot_axis(in) + 1};
  by_width(in[2].element_type(), [&]<class T>(T) {
    const std::span<T> all = raw<T>(out.bytes());
    std::fill(all.begin(), all.end(), raw<T>(in[2])[0]);
    for (std::int64_t at = 0; at < std::ssize(indices); ++at) {
      if (indices[at] < -axes.size || indices[at] >= axes.size) continue;
      all[(at / axes.inner * axes.size + checked_index(indices[at], axes.size)) * axes.inner +
          at % axes.inner] = raw<T>(in[2])[1];
    }
  });
}

// A scalar counts as a vector of one.
std::vector<Type> non_zero_rule(const Operands& in) {
  const Dimension rank =
      in.type(0).ranked ? std::max<std::int64_t>(std::ssize(in.type(0).shape), 1) : Dimension{};
  return {Type{ElementType::int64, {rank, Unknown{}}}};
}

std::vector<Tensor> non_zero(const Operands& in, std::size_t max_result) {
  const Steps steps{max_result};
  const Tensor truths = steps.cast(in[0], ElementType::boolean);
  const std::span<const bool> holds = truths.elements<bool>();
  const Shape shape = truths.shape().empty() ? Shape{1} : truths.shape();
  const std::int64_t count = std::count(holds.begin(), holds.end(), true);
  return {
      steps.build(ElementType::int64, {std::ssize(shape), count}, [&](std::span<std::byte> bytes) {
        std::int64_t* column = raw<std::int64_t>(bytes).data();
        for (std::int64_t at = 0; at < std::ssize(holds); column += holds[at++] ? 1 : 0) {
          for (std::int64_t axis = std::ssize(shape), rest = at; holds[at] && axis-- != 0;
               rest /= shape[axis]) {
            column[axis * count] = rest % shape[axis];
          }
        }
      })};
}

// Without an axis, it chooses among all the elements.
std::vector<Type> compress_rule(const Operands& in) {
  if (in.type(1).element != ElementType::boolean) throw Error("the condition must be bool");
  check_shape(in.type(1), Dimensions(1), "the condition");
  const auto* axis = in.find<std::int64_t>("axis");
  Type result = axis != nullptr ? in.type(0) : with_rank(in.type(0).element, 1);
  if (axis != nullptr && result.ranked)
    result.shape[axis_index(*axis, result.shape.size())] = Unknown{};
  return {result};
}

std::vector<Tensor> compress(const Operands& in, std::size_t max_result) {
  const Steps steps{max_result};
  const Tensor places = steps("NonZero", {in[1]});
  const auto* axis = in.find<std::int64_t>("axis");
  const Tensor data = axis != nullptr ? in[0] : in[0].reshaped({element_count(in[0].shape())});
  return {steps("Gather", {data, places.reshaped({places.shape()[1]})},
                {{"axis", axis != nullptr ? *axis : 0}})};
}

}  // namespace

std::vector<Operator> arranging_operators() {
  using enum AttributeType;
  return {{.name = "Tile", .inputs = {2}, .type_rule = tile_rule, .kernel = tile_kernel},
          {.name = "Trilu",
           .inputs = {1, 2},
           .attributes = {{"upper", integer, 1}},
           .type_rule = triangle_rule,
           .kernel = triangle_kernel},
          {.name = "DepthToSpace",
           .attributes = {{"blocksize", integer}, {"mode", string, "DCR"}},
           .type_rule = blocks_rule<true>,
           .kernel = blocks_kernel<true>},
          {.name = "SpaceToDepth",
           .attributes = {{"blocksize", integer}},
           .type_rule = blocks_rule<false>,
           .kernel = blocks_kernel<false>},
          {.name = "OneHot",
           .inputs = {3},
           .attributes = {{"axis", integer, -1}},
           .type_rule = one_hot_rule,
           .kernel = one_hot_kernel},
          {.name = "Compress",
           .inputs = {2},
           .attributes = {{"axis", integer}},
           .type_rule = compress_rule,
           .procedure = compress},
          {.name = "NonZero", .type_rule = non_zero_rule, .procedure = non_zero}};
}

}  // namespace pleach::tensor::operators
