#pragma once

#include <pleach/scalar/detail/formula.hpp>

namespace pleach::scalar {

/// The whole expression as it would be written, such as `sqrt(x * x + y * y)`. A large part that
/// occurs twice is named first, as in `%1 = ...; %1 * %1`, so text and time are linear in the
/// number of distinct nodes. Throws `Error` on a null handle.
template <class = void>
std::string to_string(const Expr& e) {
  return detail::Formula<>::of(e);
}

/// Writes `to_string(e)`, or `null`.
template <class = void>
std::ostream& operator<<(std::ostream& out, const Expr& e) {
  return out << (e ? to_string(e) : "null");
}

}  // namespace pleach::scalar
