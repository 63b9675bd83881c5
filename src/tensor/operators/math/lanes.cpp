#include "tensor/operators/math/lanes.hpp"

#include "tensor/operators/layout/shapes.hpp"
#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/loops.hpp"
#include "tensor/operators/math/math.hpp"

// Operators that turn each lane of their input into another as long. Sums of floats are in doubles.

namespace pleach::tensor::operators {
namespace {

template <class Supported, class Map>
void map_lanes(const Operands& in, Results& out, const AroundAxes& axes, const Map& map) {
  Supported::dispatch(in.type(0), [&]<class T>(T) {
    const std::span<const T> x = in[0].elements<T>();
    const std::span<T> y = out.elements<T>();
    for_each_lane(axes, [&](std::int64_t block, std::int64_t offset) {
      map(lane_of(x, axes.size, axes, block, offset), lane_of(y, axes.size, axes, block, offset),
          block);
    });
  });
}

bool flattens(const Operands& in) {
  return in.find<std::int64_t>("flatten") != nullptr && flag(in, "flatten");
}

std::vector<Type> along_axis_rule(const Operands& in) {
  Reals::check(in);
  flattens(in);
  if (const auto* order = in.find<std::int64_t>("p");
      order != nullptr && *order != 1 && *order != 2) {
    throw Error("p must be 1 or 2");
  }
  if (in.type(0).ranked) stated_axis(in);
  return {in.type(0)};
}

AroundAxes around_axis(const Operands& in) {
  const Shape& shape = in[0].shape();
  const std::size_t axis = stated_axis(in);
  return {shape, axis, flattens(in) ? shape.size() : axis + 1};
}

template <class T>
std::int64_t first_largest(const Lane<const T>& x) {
  std::int64_t best = 0;
  for (std::int64_t at = 1; at < x.size; ++at) best = exceeds(x[at], x[best]) ? at : best;
  return best;
}

void log_softmax_kernel(const Operands& in, Results& out) {
  map_lanes<Reals>(in, out, around_axis(in), []<class T>(Lane<const T> x, Lane<T> y, std::int64_t) {
    const T largest = x[first_largest(x)];
    double sum = 0;
    for (std::int64_t at = 0; at < x.size; ++at) sum += std::exp(x[at] - largest);
    const auto logarithm = static_cast<T>(std::log(sum));
    for (std::int64_t at = 0; at < x.size; ++at) y[at] = x[at] - largest - logarithm;
  });
}

void hardmax_kernel(const Operands& in, Results& out) {
  map_lanes<Reals>(in, out, around_axis(in), []<class T>(Lane<const T> x, Lane<T> y, std::int64_t) {
    const std::int64_t best = first_largest(x);
    for (std::int64_t at = 0; at < x.size; ++at) y[at] = at == best ? 1 : 0;
  });
}

// A lane of zeros stays so.
void unit_norm_kernel(const Operands& in, Results& out) {
  const bool is_euclidean = in.get<std::int64_t>("p") == 2;
  map_lanes<Reals>(in, out, around_axis(in),
                   [&]<class T>(Lane<const T> x, Lane<T> y, std::int64_t) {
                     double sum = 0;
                     for (std::int64_t at = 0; at < x.size; ++at)
                       sum += is_euclidean ? 1.0 * x[at] * x[at] : std::abs(x[at]);
                     const double norm = is_euclidean ? std::sqrt(sum) : sum;
                     for (std::int64_t at = 0; at < x.size; ++at)
                       y[at] = norm == 0 ? 0 : static_cast<T>(x[at] / norm);
                   });
}

std::vector<Type> running_rule(const Operands& in) {
  Signed::check(in.type(0), "the element type");
  flag(in, "exclusive");
  flag(in, "reverse");
  check_index_type(in.type(1), "the axis");
  check_single(in.type(1), "the axis");
  if (in.type(0).ranked && in.known(1)) axis_index(Indices{in[1]}[0], in.type(0).shape.size());
  return {in.type(0)};
}

template <class Combine, int Start>
void running_kernel(const Operands& in, Results& out) {
  const std::size_t axis = axis_index(Indices{in[1]}[0], in[0].shape().size());
  const bool excludes = flag(in, "exclusive"), reverses = flag(in, "reverse");
  map_lanes<Signed>(in, out, {in[0].shape(), axis, axis + 1},
                    [&]<class T>(Lane<const T> x, Lane<T> y, std::int64_t) {
                      using Total = std::conditional_t<std::is_integral_v<T>, T, double>;
                      Total total = Start;
                      for (std::int64_t step = 0; step < x.size; ++step) {
                        const std::int64_t at = reverses ? x.size - 1 - step : step;
                        const Total before = std::exchange(total, Combine{}(total, Total{x[at]}));
                        y[at] = static_cast<T>(excludes ? before : total);
                      }
                    });
}

template <class Combine, int Start>
Operator running(std::string name) {
  return {.name = std::move(name),
          .inputs = {2},
          .attributes = {{"exclusive", AttributeType::integer, 0},
                         {"reverse", AttributeType::integer, 0}},
          .type_rule = running_rule,
          .kernel = running_kernel<Combine, Start>};
}

// InstanceNormalization is GroupNormalization with a group for each channel. The scale and the bias
// have an element for each channel, or before opset 21, for each group.
std::vector<Type> groups_rule(const Operands& in) {
  Reals::check(in, 3);
  const Dimensions x = shape_or_unknown(in.type(0), 2);
  if (x.size() < 2) throw Error("the input needs a batch and a channel axis");
  Dimension parameters = x[1];
  if (in.find<std::int64_t>("per_group") != nullptr) {
    const std::int64_t groups = in.get<std::int64_t>("num_groups");
    if (groups < 1 || fixed(x[1]).value_or(0) % groups != 0) {
      throw Error("the channels do not divide into " + std::to_string(groups) + " groups");
    }
    if (flag(in, "per_group")) parameters = groups;
  }
  check_shape(in.type(1), {parameters}, "the scale");
  check_shape(in.type(2), {parameters}, "the bias");
  return {in.type(0)};
}

void groups_kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const auto* stated = in.find<std::int64_t>("num_groups");
  const std::int64_t groups = stated != nullptr ? *stated : shape[1];
  const std::int64_t size = count_between(shape, 1, shape.size()) / groups;
  const std::int64_t parts = in[1].shape()[0] / groups, part = size / parts;
  const double epsilon = in.get<float>("epsilon");
  map_lanes<Reals>(
      in, out, {{shape[0] * groups, size}, 1, 2},
      [&]<class T>(Lane<const T> x, Lane<T> y, std::int64_t block) {
        const double mean = fold_row(x.first, size, 0.0, Plus{}) / static_cast<double>(size);
        const double squares = fold_row(x.first, size, 0.0, Plus{},
                                        [mean](T each) { return (each - mean) * (each - mean); });
        const double inverse = 1 / std::sqrt(squares / static_cast<double>(size) + epsilon);
        for (std::int64_t index = 0; index < parts; ++index) {
          const double factor = inverse * in[1].elements<T>()[block % groups * parts + index];
          const double bias = in[2].elements<T>()[block % groups * parts + index];
          std::transform(x.first + index * part, x.first + (index + 1) * part,
                         y.first + index * part,
                         [=](T each) { return static_cast<T>((each - mean) * factor + bias); });
        }
      });
}

}  // namespace

std::vector<Operator> lane_operators() {
  using enum AttributeType;
  const Parameter axis{"axis", integer, -1}, flatten{"flatten", integer, 0},
      epsilon{"epsilon", real, 1e-5F};
  return {{.name = "LogSoftmax",
           .attributes = {axis, flatten},
           .type_rule = along_axis_rule,
           .kernel = log_softmax_kernel},
          {.name = "Hardmax",
           .attributes = {axis, flatten},
           .type_rule = along_axis_rule,
           .kernel = hardmax_kernel},
          {.name = "LpNormalization",
           .attributes = {axis, {"p", integer, 2}},
           .type_rule = along_axis_rule,
           .kernel = unit_norm_kernel},
          running<Plus, 0>("CumSum"),
          running<Times, 1>("CumProd"),
          {.name = "InstanceNormalization",
           .inputs = {3},
           .attributes = {epsilon},
           .type_rule = groups_rule,
           .kernel = groups_kernel},
          {.name = "GroupNormalization",
           .inputs = {3},
           .attributes = {epsilon,
                          {"num_groups", integer},
                          {"per_group", integer, 0},
                          {"stash_type", integer, 1}},
           .type_rule = groups_rule,
           .kernel = groups_kernel}};
}

}  // namespace pleach::tensor::operators
