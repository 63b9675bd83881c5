#pragma once

#include <pleach/inspect/display.hpp>
#include <pleach/node/path.hpp>

namespace pleach {

/// The whole graph as lines such as `%1 = Add{lhs: %0, rhs: Num{value: 1.0}}`, children first and
/// the root last. A node has a line of its own if it is shared, long, noted (`// note`) or
/// highlighted (`*`), and otherwise stands inside its user. Ignored fields are left out and long
/// values are cut, but every child appears. Time and text are linear in the distinct nodes and
/// edges, and the text depends on content alone. Throws `Error` on a null handle, and what `note`
/// throws.
PLEACH_DETAIL_DECLARE std::string graph_text(const Ref<>& root, const Display& display = {});

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/inspect/detail/compiled/text.hpp>
#endif
