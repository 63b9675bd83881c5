// Names the places inside one node.
#pragma once

#include <pleach/detail/callback.hpp>
#include <pleach/node/detail/steps.hpp>
#include <pleach/node/ref.hpp>

namespace pleach::detail {

struct ChildPlace {
  std::string path;
  Node* node;
};

using PlaceVisitor = Callback<void, const std::string&, Node*>;

// Where each child of a value is, in visiting order. A null one is listed too.
PLEACH_DETAIL_DECLARE void for_each_place(AnyValue value, PlaceVisitor visit);
PLEACH_DETAIL_DECLARE std::vector<ChildPlace> places_of(AnyValue value);

// The handle in `node` whose place starts `path`; `node` itself if `path` names another of its
// parts; or nothing.
PLEACH_DETAIL_DECLARE std::optional<ChildPlace> follow(Node& node, std::string_view path);

// Adds the step that leads to the part at `index` of a `whole`.
PLEACH_DETAIL_DECLARE void append_step(std::string& path, const Form& whole, std::size_t index,
                                       AnyValue part);

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/node/detail/compiled/places.hpp>
#endif
