#pragma once

#include <pleach/inspect/display.hpp>
#include <pleach/node/path.hpp>

namespace pleach {

/// The graph in Graphviz's `dot` language: a box for each distinct node, with its type, its data
/// and its note, and an arrow to each child, labelled with the field. Highlighted nodes are
/// coloured, as are the arrows between them. Users' strings stay text, whatever they hold. Time and
/// text are linear in the distinct nodes and edges, and the text depends on content alone. Throws
/// `Error` on a null handle, and what `note` or `label` throws.
PLEACH_DETAIL_DECLARE std::string graphviz(const Ref<>& root, const Display& display = {});

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/inspect/detail/compiled/graphviz.hpp>
#endif
