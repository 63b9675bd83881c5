#pragma once

#include <pleach/node/ref.hpp>

namespace pleach {
namespace detail {

PLEACH_DETAIL_DECLARE void dump_node(const Node* node);

}  // namespace detail

namespace detail::debugging {

/// `pleach::dump(ref)` writes a node to standard error, as `to_text` does but in up to 4 KiB. It is
/// no template and is always compiled, so that a debugger can call it on any handle.
[[gnu::used]] inline void dump(const untyped::AnyHandle& ref) { dump_node(Access::node(ref)); }

}  // namespace detail::debugging

// Argument-dependent lookup does not see through this, so a `dump` of your own has no rival.
using namespace detail::debugging;

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/node/detail/compiled/dump.hpp>
#endif
