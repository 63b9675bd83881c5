#pragma once

#include <pleach/scalar/cells.hpp>

namespace pleach::scalar {

/// The expression that `text` spells, made in `nodes`. It reads what `to_string` writes, and also
/// `^` or `**`, `==`, `!=`, `&&`, `||`, `!`, `c ? a : b` and `pi`. Any other name is a variable.
/// Time is linear in the text, at any depth. Throws `Error` with the column and the cause.
PLEACH_DETAIL_DECLARE Expr parse(Factory& nodes, std::string_view text);

}  // namespace pleach::scalar

#if !defined(PLEACH_COMPILED)
#include <pleach/scalar/detail/compiled/parse.hpp>
#endif
