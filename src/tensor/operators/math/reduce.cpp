#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/loops.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/operands.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <string>
#include <utility>

// A reduction is a broadcast run backwards: its result, with the reduced axes kept at size 1,
// stretches over the input, and each element of the input is folded into the one that it meets.

namespace pleach::tensor::operators {
namespace {

template <class T, class Total, class Combine, class Term = std::identity>
void fold(const Tensor& x, const Shape& kept, std::span<Total> totals, Total identity,
          Combine combine, Term term = {}) {
  const auto term_of = [term](T each) { return term(static_cast<Total>(each)); };
  std::fill_n(totals.data(), totals.size(), identity);
  if (x.bytes().empty()) return;
  const Broadcast walk{x.shape(), kept};
  const T* elements = x.elements<T>().data();
  walk.for_each_row([&](std::int64_t x_at, std::int64_t, std::int64_t total_at) {
    const std::int64_t size = walk.row().size;
    const T* row = elements + x_at;
    Total* to = totals.data() + total_at;
    if (walk.row().b_step == 0) {
      *to = combine(*to, fold_row(row, size, identity, combine, term_of));
    } else {
      for (std::int64_t index = 0; index < size; ++index) {
        to[index] = combine(to[index], term_of(row[index]));
      }
    }
  });
}

// Reduces the first input to the shape `kept`.
using Reduction = void (*)(const Operands& in, const Shape& kept, Results& out);

template <class Choose>
void extreme(const Operands& in, const Shape& kept, Results& out) {
  Comparable::dispatch(in.type(0), [&]<class T>(T) {
    const T start =
        in[0].bytes().empty() ? extreme_of_none<Choose, T>(in) : Choose::template identity<T>();
    fold<T>(in[0], kept, out.elements<T>(), start, Choose{});
  });
}

// Totals are taken in 64 bits.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

// The mean of nothing is a NaN, or 0 for integers.
void average(const Operands& in, const Shape& kept, Results& out) {
  Signed::dispatch(in.type(0), [&]<class T>(T) {
    const std::span<T> result = out.elements<T>();
    const std::span<Wide<T>> totals = out.scratch<Wide<T>>(result.size());
    fold<T>(in[0], kept, totals, Wide<T>{}, Plus{});
    const std::int64_t count = element_count(in[0].shape()) / std::ssize(result);
    const auto divisor = static_cast<Wide<T>>(std::is_integral_v<T> && count == 0 ? 1 : count);
    std::transform(totals.data(), totals.data() + totals.size(), result.data(),
                   [divisor](Wide<T> total) { return static_cast<T>(total / divisor); });
  });
}

// Combines a term for each element, from `Start`, and finishes each total.
template <class Combine, int Start, auto Term, auto Finish>
void accumulate(const Operands& in, const Shape& kept, Results& out) {
  Signed::dispatch(in.type(0), [&]<class T>(T) {
    using Total = Wide<T>;
    const std::span<T> result = out.elements<T>();
    const std::span<Total> totals = out.scratch<Total>(result.size());
    fold<T>(in[0], kept, totals, Total{Start}, Combine{}, Term);
    std::transform(totals.begin(), totals.end(), result.begin(),
                   [](Total each) { return converted<T>(Finish(each)); });
  });
}

constexpr auto same = [](auto x) { return x; };
constexpr auto magnitude = []<class T>(T x) { return x < 0 ? Minus{}(T{}, x) : x; };
constexpr auto square = [](auto x) { return Times{}(x, x); };
constexpr auto root = [](auto x) { return std::sqrt(static_cast<double>(x)); };
constexpr auto logarithm = [](auto x) { return std::log(static_cast<double>(x)); };

// The logarithm of the sum of the exponentials, none of which need fit.
void log_sum_exp(const Operands& in, const Shape& kept, Results& out) {
  constexpr double none = -std::numeric_limits<double>::infinity();
  const auto join = [](double a, double b) {
    const double larger = Larger{}(a, b);
    return std::isfinite(larger) ? larger + std::log1p(std::exp(-std::abs(a - b))) : larger;
  };
  Signed::dispatch(in.type(0), [&]<class T>(T) {
    const std::span<T> result = out.elements<T>();
    const std::span<double> totals = out.scratch<double>(result.size());
    fold<T>(in[0], kept, totals, none, join);
    std::transform(totals.begin(), totals.end(), result.begin(), converted<T, double>);
  });
}

// How many axes are listed, if that is known.
std::optional<std::int64_t> axis_count(const Operands& in) {
  if (!in.given(1)) return 0;
  return in.type(1).ranked ? fixed(in.type(1).shape[0]) : std::nullopt;
}

std::vector<bool> reduced_axes(const Operands& in) {
  const std::size_t rank = in.type(0).shape.size();
  const bool all = axis_count(in) == 0;
  std::vector<bool> reduced(rank, all);
  if (all) return reduced;
  for (const std::int64_t axis : in[1].elements<std::int64_t>()) {
    const std::size_t index = axis_index(axis, rank);
    if (reduced[index]) throw Error("axis " + std::to_string(index) + " is listed twice");
    reduced[index] = true;
  }
  return reduced;
}

template <class Axes>
Axes reduced_shape(const Axes& shape, const std::vector<bool>& reduced, bool keep) {
  Axes result;
  result.reserve(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!reduced[axis]) {
      result.push_back(shape[axis]);
    } else if (keep) {
      result.emplace_back(1);
    }
  }
  return result;
}

// What is known of the result when the input has a rank, but the axes are not known.
Type type_for_any_axes(const Operands& in, bool keep) {
  Type result = in.type(0);
  const std::optional<std::int64_t> count = axis_count(in);
  if (count > std::ssize(result.shape)) throw Error("more axes are listed than the input has");
  if (keep) {
    for (Dimension& each : result.shape) {
      if (fixed(each) != 1) each = Unknown{};
    }
    return result;
  }
  if (!count || *count < 0) return unranked(result.element);
  return {result.element, Dimensions(std::ssize(result.shape) - *count)};
}

bool does_nothing(const Operands& in) {
  return flag(in, "noop_with_empty_axes") && axis_count(in) == 0;
}

template <class Supported>
std::vector<Type> type_rule(const Operands& in) {
  const Type& x = in.type(0);
  Supported::check(x, "the element type");
  if (in.given(1)) check_list(in.type(1), "the axes");
  const bool keep = flag(in, "keepdims");
  if (does_nothing(in)) return {x};
  const bool all = axis_count(in) == 0;
  if (!x.ranked) return {all && !keep ? Type{x.element} : x};
  if (!all && !in.known(1)) return {type_for_any_axes(in, keep)};
  return {Type{x.element, reduced_shape(x.shape, reduced_axes(in), keep)}};
}

// Over no axes, a sum of squares still squares. The others keep every bit.
template <Reduction Reduce, bool Maps>
void kernel(const Operands& in, Results& out) {
  if (does_nothing(in) && !Maps) return out.share(in[0]);
  if (does_nothing(in) || flag(in, "keepdims")) return Reduce(in, out.shape(), out);
  Reduce(in, reduced_shape(in[0].shape(), reduced_axes(in), true), out);
}

template <class Supported, Reduction Reduce, bool Maps = false>
Operator reduction(std::string name) {
  return {.name = std::move(name),
          .inputs = {1, 2},
          .attributes = {{"keepdims", AttributeType::integer, 1},
                         {"noop_with_empty_axes", AttributeType::integer, 0}},
          .type_rule = type_rule<Supported>,
          .kernel = kernel<Reduce, Maps>};
}

std::vector<Type> global_type_rule(const Operands& in) {
  Reals::check(in);
  Type result = in.type(0);
  if (!result.ranked) return {result};
  if (result.shape.size() < 2) throw Error("the input needs a batch and a channel axis");
  std::fill(result.shape.begin() + 2, result.shape.end(), Dimension{1});
  return {std::move(result)};
}

template <Reduction Reduce>
Operator global_pool(std::string name) {
  return {.name = std::move(name),
          .type_rule = global_type_rule,
          .kernel = [](const Operands& in, Results& out) { Reduce(in, out.shape(), out); }};
}

std::vector<Type> arg_type_rule(const Operands& in) {
  Numbers::check(in);
  flag(in, "select_last_index");
  const bool keep = flag(in, "keepdims");
  if (!in.type(0).ranked) return {unranked(ElementType::int64)};
  const Dimensions& shape = in.type(0).shape;
  const std::size_t axis = stated_axis(in);
  if (fixed(shape[axis]) == 0) throw Error("axis " + std::to_string(axis) + " is empty");
  std::vector<bool> reduced(shape.size());
  reduced[axis] = true;
  return {Type{ElementType::int64, reduced_shape(shape, reduced, keep)}};
}

// Ties go to the element that is met first, so the last index is found by going backwards.
template <bool Largest, class T>
void arg_extreme(const T* x, const AroundAxes& axes, bool last, Results& out) {
  const auto [outer, size, inner] = axes;
  const std::int64_t start = last ? size - 1 : 0;
  T* best = out.scratch<T>(inner).data();
  std::int64_t* found = out.elements<std::int64_t>().data();
  for (std::int64_t block = 0; block < outer; ++block, x += size * inner, found += inner) {
    std::copy_n(x + start * inner, inner, best);
    std::fill_n(found, inner, start);
    for (std::int64_t step = 1; step < size; ++step) {
      const std::int64_t position = last ? start - step : step;
      const T* row = x + position * inner;
      for (std::int64_t index = 0; index < inner; ++index) {
        const bool wins = Largest ? exceeds(row[index], best[index])
                                  : !(row[index] >= best[index]) && !std::isnan(best[index]);
        if (!wins) continue;
        best[index] = row[index];
        found[index] = position;
      }
    }
  }
}

template <bool Largest>
void arg_kernel(const Operands& in, Results& out) {
  const std::size_t axis = stated_axis(in);
  Numbers::dispatch(in.type(0), [&]<class T>(T) {
    arg_extreme<Largest>(in[0].elements<T>().data(), {in[0].shape(), axis, axis + 1},
                         flag(in, "select_last_index"), out);
  });
}

template <bool Largest>
Operator arg_operator(std::string name) {
  return {.name = std::move(name),
          .attributes = {{"axis", AttributeType::integer, 0},
                         {"keepdims", AttributeType::integer, 1},
                         {"select_last_index", AttributeType::integer, 0}},
          .type_rule = arg_type_rule,
          .kernel = arg_kernel<Largest>};
}

}  // namespace

std::vector<Operator> reducing_operators() {
  return {reduction<Comparable, extreme<Larger>>("ReduceMax"),
          reduction<Comparable, extreme<Smaller>>("ReduceMin"),
          reduction<Signed, average>("ReduceMean"),
          reduction<Signed, accumulate<Plus, 0, same, same>>("ReduceSum"),
          global_pool<average>("GlobalAveragePool"),
          global_pool<extreme<Larger>>("GlobalMaxPool"),
          reduction<Signed, accumulate<Times, 1, same, same>>("ReduceProd"),
          reduction<Signed, accumulate<Plus, 0, magnitude, same>, true>("ReduceL1"),
          reduction<Signed, accumulate<Plus, 0, square, root>, true>("ReduceL2"),
          reduction<Signed, accumulate<Plus, 0, square, same>, true>("ReduceSumSquare"),
          reduction<Signed, accumulate<Plus, 0, same, logarithm>, true>("ReduceLogSum"),
          reduction<Signed, log_sum_exp>("ReduceLogSumExp"),
          arg_operator<true>("ArgMax"),
          arg_operator<false>("ArgMin")};
}

}  // namespace pleach::tensor::operators
