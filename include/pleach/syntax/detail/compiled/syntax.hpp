#pragma once

#include <pleach/syntax.hpp>
// What the definitions need.
#include <pleach/syntax/detail/line_names.hpp>
#include <pleach/syntax/detail/line_reader.hpp>
#include <pleach/syntax/detail/wrap.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE Ref<> detail::syntax::load(Factory& nodes, std::string_view text,
                                                const KnownTypes& known) {
  if (text.starts_with("\x89PLEACH\n")) {
    throw Error{
        "cannot load the text: these are the bytes of pleach::save; read them with pleach::load"};
  }
  return LineReader{nodes, text, known}.read();
}

// A node stands inside its user only if all that is its own below it does too. Otherwise one more
// link in a chain would move the ends of all the lines above it.
PLEACH_DETAIL_DEFINE std::string save_text(const Ref<>& root) {
  using namespace detail::syntax;
  constexpr std::size_t longest_inline = 60;
  const Stencils graph{detail::node_of(root)};
  LineNames names{graph};
  std::string text = "pleach text " + std::to_string(format_version) + "\n" + graph.usings() + "\n";
  std::vector<std::string> mentions(graph.size());  // what stands for each node in its users
  std::string line;
  for (detail::Id index = 0; index != graph.size(); ++index) {
    bool needs_line = graph.is_shared(index);
    std::string_view rest = graph.text(index);
    line.clear();
    for (const detail::Id child : graph.children(index)) {
      const std::size_t hole = rest.find(Stencils::hole);
      line.append(rest.substr(0, hole)) += mentions[child];
      rest.remove_prefix(hole + 1);
      needs_line = needs_line || (mentions[child][0] == '%' && !graph.is_shared(child));
    }
    line += rest;
    if (index + 1 == graph.size()) {
      append_wrapped(text, line);
    } else if (needs_line || line.size() > longest_inline) {
      mentions[index] = names.take(index);
      append_wrapped(text, line.insert(0, mentions[index] + " = "));
    } else {
      mentions[index] = line;
    }
  }
  return text;
}

}  // namespace pleach
