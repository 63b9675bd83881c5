#include "tensor/operators/math/lanes.hpp"

#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/loops.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/shapes.hpp"

// Operators that turn each lane of their input into another as long. Sums of floats are in doubles.

namespace pleach::tensor::operators {
namespace {

template <class Supported, class Map>
void map_lanes(const Operands& in, Results& out, const AroundAxes& axes, const Map& map) {
  Supported::dispatch(in.type(0), [&]<class T>(T) {
    const std::span<const T> x = in[0].elements<T>();
    const std::span<T> y = out.elements<T>();
    for_each_lane(axes, [&](std::int64_t block, std::int64_t offset) {
      map(lane_of(x, axes.size, axes, block, offset), lane_of(y, axes.size, axes, block, offset));
    });
  });
}

// Before opset 13, `axis` and all the later axes were taken as one, which `flatten` asks for.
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
void softmax_of_row(const T* x, std::int64_t size, T* y) {
  const T largest = fold_row(x, size, Larger::identity<T>(), Larger{});
  for (std::int64_t index = 0; index < size; ++index) y[index] = std::exp(x[index] - largest);
  const auto sum = static_cast<T>(fold_row(y, size, 0.0, Plus{}));
  for (std::int64_t index = 0; index < size; ++index) y[index] /= sum;
}

template <class T>
void softmax_of_columns(const T* x, const AroundAxes& axes, T* y, T* largest, double* sums) {
  const std::int64_t inner = axes.inner;
  const std::int64_t end = axes.size * inner;
  std::copy_n(x, inner, largest);
  for (std::int64_t row = inner; row < end; row += inner) {
    std::transform(largest, largest + inner, x + row, largest, Larger{});
  }
  std::fill_n(sums, inner, 0.0);
  for (std::int64_t row = 0; row < end; row += inner) {
    for (std::int64_t index = 0; index < inner; ++index) {
      y[row + index] = std::exp(x[row + index] - largest[index]);
      sums[index] += y[row + index];
    }
  }
  for (std::int64_t row = 0; row < end; row += inner) {
    for (std::int64_t index = 0; index < inner; ++index) {
      y[row + index] /= static_cast<T>(sums[index]);
    }
  }
}

template <class T>
void softmax(const Operands& in, Results& out) {
  const AroundAxes axes = around_axis(in);
  const T* x = in[0].elements<T>().data();
  T* y = out.elements<T>().data();
  T* largest = out.scratch<T>(axes.inner).data();
  double* sums = out.scratch<double>(axes.inner).data();
  for (std::int64_t block = 0; block < axes.outer; ++block) {
    const std::int64_t at = block * axes.size * axes.inner;
    if (axes.inner == 1) {
      softmax_of_row(x + at, axes.size, y + at);
    } else {
      softmax_of_columns(x + at, axes, y + at, largest, sums);
    }
  }
}

void softmax_kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { softmax<T>(in, out); });
}

template <class T>
std::int64_t first_largest(const Lane<const T>& x) {
  std::int64_t best = 0;
  for (std::int64_t at = 1; at < x.size; ++at) best = exceeds(x[at], x[best]) ? at : best;
  return best;
}

void log_softmax_kernel(const Operands& in, Results& out) {
  map_lanes<Reals>(in, out, around_axis(in), []<class T>(Lane<const T> x, Lane<T> y) {
    const T largest = x[first_largest(x)];
    double sum = 0;
    for (std::int64_t at = 0; at < x.size; ++at) sum += std::exp(x[at] - largest);
    const auto logarithm = static_cast<T>(std::log(sum));
    for (std::int64_t at = 0; at < x.size; ++at) y[at] = x[at] - largest - logarithm;
  });
}

void hardmax_kernel(const Operands& in, Results& out) {
  map_lanes<Reals>(in, out, around_axis(in), []<class T>(Lane<const T> x, Lane<T> y) {
    const std::int64_t best = first_largest(x);
    for (std::int64_t at = 0; at < x.size; ++at) y[at] = at == best ? 1 : 0;
  });
}

// A lane of zeros stays so.
void unit_norm_kernel(const Operands& in, Results& out) {
  const bool is_euclidean = in.get<std::int64_t>("p") == 2;
  map_lanes<Reals>(in, out, around_axis(in), [&]<class T>(Lane<const T> x, Lane<T> y) {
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
                    [&]<class T>(Lane<const T> x, Lane<T> y) {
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

}  // namespace

std::vector<Operator> lane_operators() {
  using enum AttributeType;
  const Parameter axis{"axis", integer, -1}, flatten{"flatten", integer, 0};
  return {{.name = "Softmax",
           .attributes = {axis, flatten},
           .type_rule = along_axis_rule,
           .kernel = softmax_kernel},
          {.name = "LogSoftmax",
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
          running<Times, 1>("CumProd")};
}

}  // namespace pleach::tensor::operators
