#pragma once

#include <pleach/node/detail/derive/edit.hpp>
#include <pleach/node/path.hpp>

namespace pleach {
namespace detail {

// Follows `path`, and calls `visit(node, place)` with each node and the way that is taken from it.
template <class Visit>
Node* walk_path(Node* node, const Path& path, Visit&& visit) {
  for (std::string_view rest = path.text(); !rest.empty();) {
    const auto place = node != nullptr ? follow(*node, rest) : std::nullopt;
    if (!place) {
      throw Error{"the path " + to_text(path) +
                  " leads nowhere: " + to_text(Access::share<Ref<>>(node)) + " has no " +
                  to_text(Path{std::string{rest}}) + "; use a path made for this root"};
    }
    visit(*node, *place);
    node = place->node;
    rest.remove_prefix(place->path.size());
    rest.remove_prefix(rest.size() > 1 && rest.starts_with('.') ? 1 : 0);
  }
  return node;
}

PLEACH_DETAIL_DEFINE Ref<> replaced_at(const Ref<>& root, const Path& path, const Ref<>& node) {
  if (node_of(node).kind->store != node_of(root).kind->store) {
    throw Error{"replace_at was given " + to_text(node) +
                ", a node of another factory; make it with the root's factory()"};
  }
  struct Step {
    const Node* parent;
    std::size_t child;
  };
  std::vector<Step> steps;
  walk_path(&node_of(root), path, [&](const Node& parent, const ChildPlace& taken) {
    const std::vector<ChildPlace> places = places_of(parent.fields());
    const auto found = std::find_if(places.begin(), places.end(), [&](const ChildPlace& place) {
      return place.path == taken.path;
    });
    if (found == places.end()) {
      throw Error{"the path " + to_text(path) +
                  " does not lead to a child: " + short_name(*parent.form().type) + "." +
                  taken.path + (taken.node == &parent ? " holds no node" : " is ignored") +
                  "; change that field with pleach::with, and replace the node that holds it"};
    }
    steps.push_back({&parent, static_cast<std::size_t>(found - places.begin())});
  });
  Ref<> result = node;
  std::vector<Node*> children;
  for (; !steps.empty(); steps.pop_back()) {
    children.clear();
    steps.back().parent->append_children(children);
    children[steps.back().child] = Access::node(result);
    result = edited(*steps.back().parent, {children.data()});
  }
  return result;
}

}  // namespace detail

PLEACH_DETAIL_DEFINE Ref<> at(const Ref<>& root, const Path& path) {
  return detail::Access::share<Ref<>>(detail::walk_path(
      &detail::node_of(root), path, [](const detail::Node&, const detail::ChildPlace&) {}));
}

}  // namespace pleach
