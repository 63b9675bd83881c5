// Formulas over many rows at once. Link `pleach-scalar`.
#pragma once

#include <pleach/scalar/cells.hpp>

#include <span>

namespace pleach::scalar {
namespace detail {

// Some spans, from braces or from any range of what converts to one.
template <class T>
struct Spans {
  Spans(std::initializer_list<std::span<T>> given) : all{given} {}

  template <class Range>
  requires requires(Range& range) { std::span<T>{*std::begin(range)}; }
  Spans(Range&& range) : all(std::begin(range), std::end(range)) {}

  std::vector<std::span<T>> all;
};

struct KernelCode;

}  // namespace detail

/// Evaluates some formulas for each row of a table, with the processor's vector instructions. It
/// needs no engine, outlives the factory, is cheap to copy, and can be called from many threads.
class Kernel {
 public:
  /// Takes time linear in the distinct nodes of `outputs`. With `Math::exact` the results have the
  /// bits of `evaluate`'s, but that any NaN may stand for another. With `Math::real` each function
  /// may be 4 ulp off. Throws `Error` unless `variables` lists each one that is used, once.
  Kernel(const std::vector<Expr>& outputs, const std::vector<Expr>& variables,
         Math math = Math::exact);

  /// Takes a span for each variable and one for each output, and fills the latter. A column of
  /// length 1 is a constant, and what depends only on such is computed once. A result may overlap
  /// columns. Throws `Error`, before it writes, if lengths differ or two results overlap.
  void operator()(const detail::Spans<const double>& columns,
                  const detail::Spans<double>& results) const;

 private:
  std::shared_ptr<const detail::KernelCode> code_;
};

}  // namespace pleach::scalar
