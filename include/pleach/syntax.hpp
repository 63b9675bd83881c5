// Graphs as text that loses nothing, and that people can read, write and compare. See docs/text.md.
#pragma once

#include <pleach/syntax/detail/known_types.hpp>

namespace pleach {
namespace detail::syntax {

PLEACH_DETAIL_DECLARE Ref<> load(Factory& nodes, std::string_view text, const KnownTypes& known);

}  // namespace detail::syntax

/// The graph in the notation of `graph_text`, with its ignored fields, its identities and every bit
/// of its values. Time and text are linear in its distinct nodes. The text depends on content
/// alone, and an edit changes few of its lines. Throws `Error` on a null handle, for a leaf without
/// bytes, or for two node types with one name.
PLEACH_DETAIL_DECLARE std::string save_text(const Ref<>& root);

/// The graph that `save_text` or a person wrote, made in `nodes`, as the handle or node type
/// `Root`. It knows the node types that `Root` reaches through handle types, and those that `Extra`
/// do. Time and memory are linear in the text. Throws `Error` with the line, the column, what was
/// expected there and the nearest known name; the factory stays usable.
template <class Root, class... Extra>
detail::Handle<Root> load_text(Factory& nodes, std::string_view text) {
  using namespace detail;
  using Types = ReachedFrom<Handle<Root>, Handle<Extra>...>;
  return pleach::cast<Root>(syntax::load(
      nodes, text, {detail::loadables(Types{}), syntax::handle_types<Handle<Root>>(Types{})}));
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/syntax/detail/compiled/syntax.hpp>
#endif
