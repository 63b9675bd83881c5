#pragma once

#include <pleach/node/path.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE Ref<> at(const Ref<>& root, const Path& path) {
  detail::Node* node = &detail::node_of(root);
  for (std::string_view rest = path.text(); !rest.empty();) {
    const auto place = node != nullptr ? detail::follow(*node, rest) : std::nullopt;
    if (!place) {
      throw Error{"the path " + to_text(path) +
                  " leads nowhere: " + to_text(detail::Access::share<Ref<>>(node)) + " has no " +
                  to_text(Path{std::string{rest}}) + "; use a path made for this root"};
    }
    node = place->node;
    rest.remove_prefix(place->path.size());
    rest.remove_prefix(rest.size() > 1 && rest.starts_with('.') ? 1 : 0);
  }
  return detail::Access::share<Ref<>>(node);
}

}  // namespace pleach
