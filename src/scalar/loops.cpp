// This is compiled once for each instruction set. So it calls no inline function of a header: the
// linker might keep this file's copy, with instructions that the processor lacks.
#include "loops.hpp"

#include <cstdint>

// The letters are those of the x86-64 ABI for vector functions.
#if defined(__AVX512F__)
#define PLEACH_LANES 8
#define PLEACH_VECTOR_ABI "_ZGVeN8"
#elif defined(__AVX2__)
#define PLEACH_LANES 4
#define PLEACH_VECTOR_ABI "_ZGVdN4"
#else
#define PLEACH_LANES 2
#define PLEACH_VECTOR_ABI "_ZGVbN2"
#endif

namespace pleach::scalar::detail {

constexpr std::size_t lanes = PLEACH_LANES;
using Vector [[gnu::vector_size(8 * lanes)]] = double;

// From glibc's vector maths library, which keeps within 4 ulp.
#if defined(PLEACH_HAS_LIBMVEC)
// clang-format off
#define PLEACH_UNARY_FUNCTIONS(each)                                                            \
  each(exp) each(log) each(sin) each(cos) each(tanh) each(erf) each(tan) each(asin) each(acos)  \
  each(atan) each(sinh) each(cosh) each(log1p) each(expm1) each(log2) each(log10) each(erfc)
// clang-format on
#define PLEACH_DECLARE(name) \
  extern "C" Vector vector_##name(Vector) asm(PLEACH_VECTOR_ABI "v_" #name);
PLEACH_UNARY_FUNCTIONS(PLEACH_DECLARE)
extern "C" Vector vector_pow(Vector, Vector) asm(PLEACH_VECTOR_ABI "vv_pow");
extern "C" Vector vector_atan2(Vector, Vector) asm(PLEACH_VECTOR_ABI "vv_atan2");
extern "C" Vector vector_hypot(Vector, Vector) asm(PLEACH_VECTOR_ABI "vv_hypot");
#endif

namespace {

using Bits = decltype(Vector{} < Vector{});
constexpr Vector zero{};
constexpr Vector one = zero + 1;

Bits bits(Vector x) { return __builtin_bit_cast(Bits, x); }
Vector number(Bits x) { return __builtin_bit_cast(Vector, x); }

// Reads an argument by whole vectors.
template <bool IsConstant>
struct Reader {
  explicit Reader(const Argument& argument) : values{argument.values} {
    for (std::size_t lane = 0; IsConstant && lane != lanes; ++lane) {
      same[lane] = *values;
    }
  }

  Vector whole(std::size_t row) const {
    Vector result = same;
    if constexpr (!IsConstant) {
      __builtin_memcpy(&result, values + row, sizeof result);
    }
    return result;
  }

  // The lanes past the end repeat the last row, so that they take no slower path than it.
  Vector last(std::size_t row, std::size_t rows) const {
    Vector result = same;
    for (std::size_t lane = 0; !IsConstant && lane != lanes; ++lane) {
      result[lane] = values[row + lane < rows ? row + lane : rows - 1];
    }
    return result;
  }

  const double* values;
  Vector same{};
};

// Makes a reader of the right kind for each further argument, and then runs.
template <auto Function, class... Readers>
void loop(double* out, const Argument* arguments, std::size_t rows, Readers... readers) {
  if constexpr (requires { Function(readers.same...); }) {
    std::size_t row = 0;
#pragma GCC unroll 4
    for (const std::size_t end = rows - rows % lanes; row != end; row += lanes) {
      const Vector result = Function(readers.whole(row)...);
      __builtin_memcpy(out + row, &result, sizeof result);
    }
    if (row != rows) {
      const Vector result = Function(readers.last(row, rows)...);
      __builtin_memcpy(out + row, &result, (rows - row) * sizeof(double));
    }
  } else if (arguments->is_constant) {
    loop<Function>(out, arguments + 1, rows, readers..., Reader<true>{*arguments});
  } else {
    loop<Function>(out, arguments + 1, rows, readers..., Reader<false>{*arguments});
  }
}

// Compilers make one instruction of this, where the set has it.
template <auto Function>
Vector by_lanes(Vector x) {
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane != lanes; ++lane) {
    x[lane] = Function(x[lane]);
  }
  return x;
}

double square_root(double x) { return __builtin_sqrt(x); }
double round_down(double x) { return __builtin_floor(x); }
double round_up(double x) { return __builtin_ceil(x); }

Vector truth(Bits holds) { return holds ? one : zero; }
Vector negate(Vector x) { return -x; }
Vector absolute(Vector x) { return number(bits(x) & INT64_MAX); }
Vector logical_not(Vector x) { return truth(x == zero); }

Vector add(Vector a, Vector b) { return a + b; }
Vector subtract(Vector a, Vector b) { return a - b; }
Vector multiply(Vector a, Vector b) { return a * b; }
Vector divide(Vector a, Vector b) { return a / b; }
Vector less(Vector a, Vector b) { return truth(a < b); }
Vector less_equal(Vector a, Vector b) { return truth(a <= b); }
Vector greater(Vector a, Vector b) { return truth(a > b); }
Vector greater_equal(Vector a, Vector b) { return truth(a >= b); }
Vector equal(Vector a, Vector b) { return truth(a == b); }
Vector not_equal(Vector a, Vector b) { return truth(a != b); }
Vector logical_and(Vector a, Vector b) { return a != zero ? truth(b != zero) : zero; }
Vector logical_or(Vector a, Vector b) { return a != zero ? one : truth(b != zero); }
Vector select(Vector condition, Vector a, Vector b) { return condition != zero ? a : b; }

// Equal values differ at most in the sign of a zero.
Vector minimum(Vector a, Vector b) {
  return a == b                                 ? number(bits(a) | bits(b))
         : a < b                                ? a
         : bits(absolute(b)) > bits(one / zero) ? a
                                                : b;
}
Vector maximum(Vector a, Vector b) { return -minimum(-a, -b); }

#if defined(PLEACH_HAS_LIBMVEC)
Vector square(Vector x) { return x * x; }
Vector cube(Vector x) { return x * x * x; }
Vector fourth_power(Vector x) { return square(square(x)); }

// Products for a higher power could be more than 4 ulp off.
void power(double* out, const Argument* arguments, std::size_t rows) {
  const double exponent = arguments[1].is_constant ? *arguments[1].values : 0;
  const Loop best = exponent == 2   ? Loop{loop<square>}
                    : exponent == 3 ? Loop{loop<cube>}
                    : exponent == 4 ? Loop{loop<fourth_power>}
                                    : Loop{loop<vector_pow>};
  best(out, arguments, rows);
}

// clang-format off
Loop approximate(UnaryOp op) {
  switch (op) {
#define PLEACH_CASE(name) case UnaryOp::name: return loop<vector_##name>;
    PLEACH_UNARY_FUNCTIONS(PLEACH_CASE)
    default: return nullptr;
  }
}

Loop approximate(BinaryOp op) {
  switch (op) {
    case BinaryOp::pow: return power;
    case BinaryOp::atan2: return loop<vector_atan2>;
    case BinaryOp::hypot: return loop<vector_hypot>;
    default: return nullptr;
  }
}
#else
Loop approximate(auto /*op*/) { return nullptr; }
#endif

Loop unary(UnaryOp op, Math math) {
  switch (op) {
    case UnaryOp::negate: return loop<negate>;
    case UnaryOp::abs: return loop<absolute>;
    case UnaryOp::sqrt: return loop<by_lanes<square_root>>;
    case UnaryOp::floor: return loop<by_lanes<round_down>>;
    case UnaryOp::ceil: return loop<by_lanes<round_up>>;
    case UnaryOp::logical_not: return loop<logical_not>;
    default: return math == Math::real ? approximate(op) : nullptr;
  }
}

Loop binary(BinaryOp op, Math math) {
  switch (op) {
    case BinaryOp::add: return loop<add>;
    case BinaryOp::subtract: return loop<subtract>;
    case BinaryOp::multiply: return loop<multiply>;
    case BinaryOp::divide: return loop<divide>;
    case BinaryOp::min: return loop<minimum>;
    case BinaryOp::max: return loop<maximum>;
    case BinaryOp::less: return loop<less>;
    case BinaryOp::less_equal: return loop<less_equal>;
    case BinaryOp::greater: return loop<greater>;
    case BinaryOp::greater_equal: return loop<greater_equal>;
    case BinaryOp::equal: return loop<equal>;
    case BinaryOp::not_equal: return loop<not_equal>;
    case BinaryOp::logical_and: return loop<logical_and>;
    case BinaryOp::logical_or: return loop<logical_or>;
    default: return math == Math::real ? approximate(op) : nullptr;
  }
}
// clang-format on

}  // namespace

constinit const Loops PLEACH_LOOPS{unary, binary, loop<select>};

}  // namespace pleach::scalar::detail
