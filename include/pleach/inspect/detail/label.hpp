// Labels in Graphviz's HTML-like form, in which a user's text is only ever text.
#pragma once

#include <pleach/inspect/detail/stencil.hpp>

namespace pleach::detail {

inline constexpr std::string_view dot_style =
    R"(  node [shape=box, style="rounded,filled", color="#8c959f", fillcolor="#f6f8fa",
        fontname=Helvetica, fontsize=11, height=0.35, margin="0.14,0.07"]
  edge [color="#8c959f", arrowsize=0.6, fontcolor="#57606a", fontname=Helvetica, fontsize=9]
)";

// One line of a label. Graphviz reads it as XML, and then expands escapes such as \N.
inline std::string label_text(std::string_view text) {
  constexpr std::size_t longest = 120;
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> escapes{{
      {"&", "&amp;"},
      {"<", "&lt;"},
      {">", "&gt;"},
      {"\"", "&quot;"},
      {"\\", "\\\\"},
      // The two printable characters that XML forbids.
      {"\xef\xbf\xbe", "\\\\ufffe"},
      {"\xef\xbf\xbf", "\\\\uffff"},
  }};
  const std::string line = escaped(text, longest);

  std::string label;
  for (std::string_view rest = line; !rest.empty();) {
    const auto escape = std::find_if(escapes.begin(), escapes.end(), [&](const auto& entry) {
      return rest.starts_with(entry.first);
    });
    const bool plain = escape == escapes.end();
    label += plain ? rest.substr(0, 1) : escape->second;
    rest.remove_prefix(plain ? 1 : escape->first.size());
  }
  return label;
}

// `lines` and the note. Without any, the node's type and each field that its edges do not show.
inline std::string node_label(const Node& node, std::vector<std::string> lines,
                              std::string_view note) {
  if (lines.empty()) {
    lines = Stencil{node}.data_fields("_");
    lines.emplace(lines.begin(), unqualified(node.kind->name));
  }
  std::string label = "<b>" + label_text(lines.front().empty() ? " " : lines.front()) + "</b>";
  for (std::size_t i = 1; i != lines.size(); ++i) {
    label += "<br/>" + label_text(lines[i]);
  }
  if (!note.empty()) {
    label += "<br/><font color=\"#0550ae\">" + label_text(note) + "</font>";
  }
  return label;
}

}  // namespace pleach::detail
