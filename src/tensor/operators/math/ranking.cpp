#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/lanes.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/shapes.hpp"
#include "tensor/operators/steps.hpp"

#include <cstring>
#include <numeric>

// Operators that keep the best elements. Of two that are equal, the earlier is the better.

namespace pleach::tensor::operators {
namespace {

std::vector<Type> top_rule(const Operands& in) {
  Numbers::check(in.type(0), "the element type");
  check_list(in.type(1), "k");
  check_single(in.type(1), "k");
  flag(in, "largest");
  flag(in, "sorted");
  Type values = in.type(0);
  if (values.ranked) {
    Dimension& size = values.shape[stated_axis(in)];
    const std::int64_t count = in.known(1) ? Indices{in[1]}[0] : 0;
    if (count < 0 || count > fixed(size).value_or(count)) {
      throw Error("k is " + std::to_string(count) + ", but must be from 0 to the size of the axis");
    }
    size = in.known(1) ? Dimension{count} : Unknown{};
  }
  return {values, {ElementType::int64, values.shape, values.ranked}};
}

void top_kernel(const Operands& in, Results& out) {
  const std::size_t axis = stated_axis(in);
  const AroundAxes axes{in[0].shape(), axis, axis + 1};
  const std::int64_t count = out.shape()[axis];
  const bool largest = flag(in, "largest");
  const std::span<std::int64_t> order = out.scratch<std::int64_t>(axes.size);
  Numbers::dispatch(in.type(0), [&]<class T>(T) {
    for_each_lane(axes, [&](std::int64_t block, std::int64_t offset) {
      const Lane x = lane_of(in[0].elements<T>(), axes.size, axes, block, offset);
      std::iota(order.begin(), order.end(), 0);
      std::partial_sort(order.begin(), order.begin() + count, order.end(),
                        [&](std::int64_t a, std::int64_t b) {
                          const bool above = exceeds(x[a], x[b]), below = exceeds(x[b], x[a]);
                          return above == below ? a < b : above == largest;
                        });
      const Lane values = lane_of(out.elements<T>(), count, axes, block, offset);
      const Lane places = lane_of(out.elements<std::int64_t>(1), count, axes, block, offset);
      for (std::int64_t at = 0; at < count; ++at) values[at] = x[places[at] = order[at]];
    });
  });
}

std::vector<Type> suppression_rule(const Operands& in) {
  const Dimensions boxes = shape_or_unknown(in.type(0), 3);
  check_shape(in.type(0), {Unknown{}, Unknown{}, 4}, "the boxes");
  check_shape(in.type(1), {boxes[0], Unknown{}, boxes[1]}, "the scores");
  flag(in, "center_point_box");
  for (std::size_t index = 0; index < in.size(); ++index) {
    if (!in.given(index)) continue;
    if (in.type(index).element != (index == 2 ? ElementType::int64 : ElementType::float32)) {
      throw Error("the count of boxes must be int64, and all else float32");
    }
    if (index >= 2) check_single(in.type(index), "a count or a threshold");
  }
  return {Type{ElementType::int64, {Unknown{}, 3}}};
}

struct Box {
  Box(const float* numbers, bool is_centred) {
    for (int axis = 0; axis < 2; ++axis) {
      const float first = numbers[axis], second = numbers[axis + 2];
      low[axis] = is_centred ? first - second / 2 : std::min(first, second);
      high[axis] = is_centred ? first + second / 2 : std::max(first, second);
    }
  }

  float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }

  // The intersection over the union.
  float overlap(const Box& other) const {
    float shared = 1;
    for (int axis = 0; axis < 2; ++axis) {
      shared *= std::max(
          std::min(high[axis], other.high[axis]) - std::max(low[axis], other.low[axis]), 0.0F);
    }
    return shared > 0 ? shared / (area() + other.area() - shared) : 0;
  }

  std::array<float, 2> low{}, high{};
};

// The boxes of one image that are kept for one class, from the best.
std::vector<std::int64_t> survivors(const Operands& in, const float* boxes,
                                    std::span<const float> scores) {
  const std::int64_t most = in.given(2) ? Indices{in[2]}[0] : 0;
  const float most_overlap = in.given(3) ? in[3].elements<float>()[0] : 0;
  std::vector<std::int64_t> order;
  for (std::int64_t at = 0; at < std::ssize(scores); ++at) {
    if (in.given(4) ? scores[at] > in[4].elements<float>()[0] : !std::isnan(scores[at]))
      order.push_back(at);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](std::int64_t a, std::int64_t b) { return scores[a] > scores[b]; });

  std::vector<Box> kept;
  for (std::size_t next = 0; next < order.size() && std::ssize(kept) < most; ++next) {
    const Box box{boxes + 4 * order[next], flag(in, "center_point_box")};
    if (std::none_of(kept.begin(), kept.end(),
                     [&](const Box& each) { return each.overlap(box) > most_overlap; })) {
      order[kept.size()] = order[next];
      kept.push_back(box);
    }
  }
  order.resize(kept.size());
  return order;
}

std::vector<Tensor> suppress(const Operands& in, std::size_t max_result) {
  const std::span<const float> scores = in[1].elements<float>();
  const std::int64_t classes = in[1].shape()[1], count = in[1].shape()[2];
  std::vector<std::int64_t> rows;
  for (std::int64_t list = 0; list * count < std::ssize(scores) && rows.size() * 8 <= max_result;
       ++list) {
    const float* boxes = in[0].elements<float>().data() + list / classes * count * 4;
    for (const std::int64_t box : survivors(in, boxes, scores.subspan(list * count, count))) {
      rows.insert(rows.end(), {list / classes, list % classes, box});
    }
  }
  return {Steps{max_result}.build(
      ElementType::int64, {std::ssize(rows) / 3, 3},
      [&](std::span<std::byte> all) { std::memcpy(all.data(), rows.data(), all.size()); })};
}

}  // namespace

Operator top_k() {
  using enum AttributeType;
  return {.name = "TopK",
          .inputs = {2},
          .outputs = {2},
          .attributes = {{"axis", integer, -1}, {"largest", integer, 1}, {"sorted", integer, 1}},
          .type_rule = top_rule,
          .kernel = top_kernel};
}

Operator non_max_suppression() {
  return {.name = "NonMaxSuppression",
          .inputs = {2, 5},
          .attributes = {{"center_point_box", AttributeType::integer, 0}},
          .type_rule = suppression_rule,
          .procedure = suppress};
}

}  // namespace pleach::tensor::operators
