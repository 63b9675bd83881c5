#include <pleach/onnx/document.hpp>

#include "onnx/show/parts.hpp"

namespace pleach::onnx {
namespace {

Shown graph_in(const Document& document, Shown::Format format) {
  const Root& root = *detail::Contents::of(document).root;
  Types types{root.graph, root.opsets};
  Shown shown{format == Shown::Format::text ? listing(root, types) : picture(root.graph, types),
              {}};
  for (const Ref<Node>& node : members_of(root.graph).nodes) {
    const std::string error = types.error(node);
    if (!error.empty()) shown.type_errors.push_back(describe(*node) + ": " + error);
  }
  return shown;
}

std::string well_typed(Shown shown) {
  if (!shown.type_errors.empty()) throw Error(shown.type_errors.front());
  return std::move(shown.text);
}

}  // namespace

std::string to_string(const Document& document) {
  return well_typed(graph_in(document, Shown::Format::text));
}

std::string graphviz(const Document& document) {
  return well_typed(graph_in(document, Shown::Format::dot));
}

Shown show(const Document& document, Shown::Format format) {
  Shown shown = graph_in(document, format);
  if (format == Shown::Format::text) shown.text.insert(0, overview(detail::Contents::of(document)));
  return shown;
}

}  // namespace pleach::onnx
