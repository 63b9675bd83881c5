// The text of one node alone, with a hole for each child.
#pragma once

#include <pleach/node/ref.hpp>
#include <pleach/reflect/detail/layout.hpp>

namespace pleach::detail {

class Stencil final : Layout {
 public:
  explicit Stencil(const Node& node) {
    Printer out;
    out.hides_ignored = true;
    out.layout = this;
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
    for (const Field& field : data_fields_) {
      fields.push_back(fill(field.begin, field.end, [&](std::size_t) { return mark; }));
    }
    return fields;
  }

 private:
  static constexpr std::size_t longest_value = 80;

  struct Field {
    std::size_t begin, end;
  };

  // A handle leaves a hole, and what holds none is cut short on its own.
  bool takes_over(Printer& out, AnyValue part) override {
    if (part.form->shape == Shape::handle) {
      holes_.push_back(out.size());
    } else if (!part.form->holds_handle) {
      Printer alone{longest_value};
      alone.hides_ignored = true;
      part.print(alone);
      out.write(std::move(alone).finish());
      saw_data_ = true;
    } else {
      return false;
    }
    return true;
  }

  void add_field(std::size_t begin, std::size_t end) override {
    if (std::exchange(saw_data_, false)) {
      data_fields_.push_back({begin, end});
    }
  }

  template <class Child>
  std::string fill(std::size_t begin, std::size_t end, Child&& child) const {
    std::string text;
    for (auto hole = std::lower_bound(holes_.begin(), holes_.end(), begin);
         hole != holes_.end() && *hole <= end; begin = *hole++) {
      text.append(text_, begin, *hole - begin);
      text += child(static_cast<std::size_t>(hole - holes_.begin()));
    }
    return text.append(text_, begin, end - begin);
  }

  std::string text_;
  std::vector<std::size_t> holes_;  // where each child would stand
  std::vector<Field> data_fields_;
  bool saw_data_ = false;  // in the field being printed
};

}  // namespace pleach::detail
