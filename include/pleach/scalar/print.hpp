#pragma once

#include <pleach/scalar/expr.hpp>

namespace pleach::scalar {

/// The whole expression as it would be written, such as `sqrt(x * x + y * y)`. A large part that
/// occurs twice is named first, as in `%1 = ...; %1 * %1`, so text and time are linear in the
/// number of distinct nodes. Throws `Error` on a null handle.
PLEACH_DETAIL_DECLARE std::string to_string(const Expr& e);

/// Writes `to_string(e)`, or `null`.
inline std::ostream& operator<<(std::ostream& out, const Expr& e) {
  return out << (e ? to_string(e) : "null");
}

}  // namespace pleach::scalar

#if !defined(PLEACH_COMPILED)
#include <pleach/scalar/detail/compiled/print.hpp>
#endif
