// The text of one node alone, with a hole for each child.
#pragma once

#include <pleach/node/ref.hpp>
#include <pleach/reflect/detail/layout.hpp>

namespace pleach::detail {

class Stencil {
 public:
  explicit Stencil(const Node& node) {
    Printer out;
    out.hides_ignored = true;
    out.layout = &layout_;
    node.fields().print(out);
    text_ = std::move(out).finish();
  }

  // The whole text, with `child(i)` in each hole.
  template <class Child>
  std::string fill(Child&& child) const {
    return fill(0, text_.size(), child);
  }

  // `name: value` for each field that holds more than children, with `mark` in its holes.
  std::vector<std::string> data_fields(std::string_view mark) const {
    std::vector<std::string> fields;
    for (const Layout::Field& field : layout_.fields) {
      if (field.has_data) {
        fields.push_back(fill(field.begin, field.end, [&](std::size_t) { return mark; }));
      }
    }
    return fields;
  }

 private:
  template <class Child>
  std::string fill(std::size_t begin, std::size_t end, Child&& child) const {
    const std::vector<std::size_t>& holes = layout_.holes;
    std::string text;
    for (auto hole = std::lower_bound(holes.begin(), holes.end(), begin);
         hole != holes.end() && *hole <= end; begin = *hole++) {
      text.append(text_, begin, *hole - begin);
      text += child(static_cast<std::size_t>(hole - holes.begin()));
    }
    return text.append(text_, begin, end - begin);
  }

  Layout layout_;
  std::string text_;
};

}  // namespace pleach::detail
