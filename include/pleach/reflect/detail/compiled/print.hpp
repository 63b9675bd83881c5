#pragma once

#include <pleach/reflect/detail/layout.hpp>
#include <pleach/reflect/detail/print.hpp>

namespace pleach::detail {

inline void print_part(Printer& out, AnyValue part) {
  if (out.layout == nullptr || !out.layout->takes_over(out, part)) {
    part.print(out);
  }
}

// One of the parts between brackets, after its name or key.
inline void print_item(Printer& out, PathStep step, std::string_view name, AnyValue part) {
  const std::size_t begin = out.size();
  if (step == PathStep::name || step == PathStep::key) {
    step == PathStep::name ? out.write(name) : print_part(out, key_in(part));
    out.write(": ");
  }
  print_part(out, step == PathStep::key ? value_in(part) : part);
  if (out.layout != nullptr && out.depth() == 1) {
    out.layout->add_field(begin, out.size());
  }
}

PLEACH_DETAIL_DEFINE void print_parts(Printer& out, AnyValue value) {
  const ShapeRules& rules = value.form->rules();
  AnyParts parts{value};
  if (rules.open == nullptr) {
    return parts.size() != 0 ? print_part(out, parts[0]) : out.write("none");
  }
  if (rules.step == PathStep::name) {
    out.write(short_name(*value.form->type));
  }
  out.write(rules.open);
  out.nested([&] {
    std::string_view separator;
    for (std::size_t i = 0; i != parts.size() && !out.full(); ++i) {
      if (parts.slot(i).role != Role::ignore || !out.hides_ignored) {
        out.write(std::exchange(separator, ", "));
        out.full() ? void() : print_item(out, rules.step, parts.slot(i).name, parts[i]);
      }
    }
  });
  out.write(rules.close);
}

}  // namespace pleach::detail
