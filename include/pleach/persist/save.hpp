#pragma once

#include <pleach/node/detail/bytes/loadable.hpp>
#include <pleach/persist/linkage.hpp>

namespace pleach {
namespace detail {

Ref<> load(Factory& nodes, std::string_view bytes, std::span<const Loadable> known);

}  // namespace detail

/// The graph as bytes, with its sharing, ignored fields and identities, in time linear in its
/// distinct nodes. The bytes depend on content alone. Throws `Error` on a null handle, and for a
/// type without a name or a leaf without bytes.
std::string save(const Ref<>& root);

/// The graph that `save` wrote, made in `nodes`, as the handle or node type `Root`. It knows the
/// node types that `Root` reaches through handle types, and those that `Extra` do. Linear in the
/// bytes. Throws `Error` for bytes that are truncated or altered, a type that it does not know, or
/// a struct that has changed since in a way that `PLEACH_ADDED`, `PLEACH_RENAMED` and
/// `PLEACH_REMOVED` do not tell; the factory stays usable.
template <class Root, class... Extra>
detail::Handle<Root> load(Factory& nodes, std::string_view bytes) {
  using namespace detail;
  const Ref<> root = detail::load(nodes, bytes, loadables_in<Handle<Root>, Handle<Extra>...>());
  if (!pleach::is<Root>(root)) {
    throw Error{"cannot load the graph as " + HandleTraits<Handle<Root>>::accepted() +
                ": its root is a " + std::string{root.type_name()}};
  }
  return pleach::cast<Root>(root);
}

}  // namespace pleach
