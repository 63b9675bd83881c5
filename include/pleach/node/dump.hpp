#pragma once

#include <pleach/node/ref.hpp>

#include <cstdio>

namespace pleach {
namespace detail::debugging {

/// `pleach::dump(ref)` writes a node to standard error, as `to_text` does but in up to 4 KiB. It is
/// no template and is always compiled, so that a debugger can call it on any handle.
[[gnu::used]] inline void dump(const untyped::AnyHandle& ref) {
  Printer out{4096};
  print_node(out, Access::node(ref));
  std::fprintf(stderr, "%s\n", std::move(out).finish().c_str());
}

}  // namespace detail::debugging

// Argument-dependent lookup does not see through this, so a `dump` of your own has no rival.
using namespace detail::debugging;

}  // namespace pleach
