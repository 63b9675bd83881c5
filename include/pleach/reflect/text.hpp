#pragma once

#include <pleach/detail/type_name.hpp>
#include <pleach/reflect/detail/order.hpp>
#include <pleach/reflect/detail/printer.hpp>

#include <sstream>

namespace pleach {
namespace detail {

template <class T>
void print(Printer& out, const T& value);

template <class T>
concept Streamable = requires(std::ostream& stream, const T& value) {
  operator<<(stream, value);
};

// A plain enum of one byte would stream as a character, unless an operator of its own beats this.
namespace exact {
template <class T>
void operator<<(std::ostream&, const T&) = delete;
template <class T>
concept Streamable = requires(std::ostream& stream, const T& value) {
  operator<<(stream, value);
};
}  // namespace exact

template <class T>
void print_leaf(Printer& out, const T& value) {
  if constexpr (requires { Leaf<T>::text(value); }) {
    out.escape(Leaf<T>::text(value));
  } else if constexpr (requires { StandardLeaf<T>::print(out, value); }) {
    StandardLeaf<T>::print(out, value);
  } else if constexpr (std::is_convertible_v<T, std::string_view> && std::is_class_v<T>) {
    out.quote(value);
  } else if constexpr (Streamable<T> && shape_of<T> == Shape::leaf) {
    std::ostringstream stream;
    stream << value;
    out.escape(stream.str());
  } else {
    out.write("<");
    out.write(short_name(typeid(T)) + ">");
  }
}

// `std::to_chars` may refuse more than 64 bits.
template <class T>
void print_digits(Printer& out, T value) {
  if constexpr (sizeof(T) > 8) {
    const auto bits = static_cast<WidestUnsigned>(value);
    std::string digits;
    for (auto rest = is_negative(value) ? -bits : bits; rest != 0 || digits.empty(); rest /= 10) {
      digits.insert(0, 1, static_cast<char>('0' + rest % 10));
    }
    out.write(is_negative(value) ? '-' + digits : digits);
  } else {
    out.number(+value);
  }
}

template <class T>
void print_integer(Printer& out, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    out.write(value ? "true" : "false");
  } else if constexpr (std::is_same_v<T, char>) {
    out.write("'");
    out.escape({&value, 1}, "'\\");
    out.write("'");
  } else if constexpr (!std::is_enum_v<T>) {
    detail::print_digits(out, value);
  } else if constexpr (sizeof(T) == 1 && std::is_convertible_v<T, int> ? exact::Streamable<T>
                                                                       : Streamable<T>) {
    std::ostringstream stream;
    stream << value;
    out.escape(stream.str());
  } else {
    out.write(short_name(typeid(T)) + "(");
    detail::print_digits(out, static_cast<Underlying<T>>(value));
    out.write(")");
  }
}

// A whole number keeps its point, so that 1.0 is told from 1.
template <class T>
void print_float(Printer& out, T value) {
  Printer digits;
  digits.number(value);
  const std::string text = std::move(digits).finish();
  out.write(text);
  out.write(text.find_first_of(".en") == std::string::npos ? ".0" : "");
}

// Writes `open`, then the items that `list` starts by calling its argument, then `close`.
template <class Items>
void print_list(Printer& out, std::string_view open, std::string_view close, Items&& list) {
  out.write(open);
  out.nested([&] {
    list([&out, first = true]() mutable {
      out.write(std::exchange(first, false) ? "" : ", ");
      return !out.full();
    });
  });
  out.write(close);
}

template <class T>
void print_container(Printer& out, const T& value) {
  if constexpr (shape_of<T> == Shape::sequence) {
    detail::print_list(out, "[", "]", [&](auto next) {
      for (auto at = value.begin(); at != value.end() && next(); ++at) {
        detail::print<typename T::value_type>(out, *at);
      }
    });
  } else {
    detail::print_list(out, "{", "}", [&](auto next) {
      detail::for_each_in_order(value, [&](const auto& element) {
        if (next()) {
          detail::print(out, key_of<T>(element));
          if constexpr (shape_of<T> == Shape::map) {
            out.write(": ");
            detail::print(out, element.second);
          }
        }
      });
    });
  }
}

template <class T>
void print_record(Printer& out, const T& value) {
  Layout* const layout = out.depth() == 0 ? out.layout : nullptr;
  out.write(short_name(typeid(T)));
  detail::print_list(out, "{", "}", [&](auto next) {
    Fields<T>::for_each([&](const auto& field) {
      if ((field.role != Role::ignore || !out.hides_ignored) && next()) {
        const std::size_t begin = out.size();
        out.write(field.name);
        out.write(": ");
        detail::print(out, field.of(value));
        if (layout != nullptr) {
          layout->fields.push_back({begin, out.size(), std::exchange(layout->saw_data, false)});
        }
      }
    });
  });
}

// Inside a layout, prints what is a handle or holds none, and returns whether `value` was such.
template <class T>
bool print_in_layout(Printer& out, const T& value) {
  if constexpr (shape_of<T> == Shape::handle) {
    out.layout->holes.push_back(out.size());
  } else if constexpr (!holds_handle<T>) {
    Printer part{Layout::longest_value};
    part.hides_ignored = out.hides_ignored;
    detail::print(part, value);
    out.write(std::move(part).finish());
    out.layout->saw_data = true;
  } else {
    return false;
  }
  return true;
}

template <class T>
void print(Printer& out, const T& value) {
  constexpr Shape shape = shape_of<T>;
  if (out.layout != nullptr && out.depth() != 0 && detail::print_in_layout(out, value)) {
    return;
  }
  if constexpr (shape == Shape::integer) {
    detail::print_integer(out, value);
  } else if constexpr (shape == Shape::floating) {
    detail::print_float(out, value);
  } else if constexpr (shape == Shape::complex) {
    detail::print(out, std::pair{value.real(), value.imag()});
  } else if constexpr (shape == Shape::string) {
    out.quote(value);
  } else if constexpr (std::is_convertible_v<const T&, const char*> && !std::is_class_v<T>) {
    const char* const text = value;
    text != nullptr ? out.quote(text) : out.write("null");
  } else if constexpr (shape == Shape::optional) {
    value ? detail::print(out, *value) : out.write("none");
  } else if constexpr (std::is_same_v<T, std::monostate>) {
    out.write("none");
  } else if constexpr (shape == Shape::variant) {
    detail::with_held(value, [&](auto, const auto& held) { detail::print(out, held); });
  } else if constexpr (shape == Shape::tuple) {
    detail::print_list(out, "(", ")", [&](auto next) {
      detail::for_each_element(
          value, [&](auto, const auto& part) { next() ? detail::print(out, part) : void(); });
    });
  } else if constexpr (shape == Shape::record) {
    detail::print_record(out, value);
  } else if constexpr (shape == Shape::handle) {
    HandleTraits<T>::print(out, value);
  } else if constexpr (shape == Shape::leaf || shape == Shape::borrowed) {
    detail::print_leaf(out, value);
  } else {
    detail::print_container(out, value);
  }
}

}  // namespace detail

/// Any value as one line of at most `limit` bytes, such as `Span{file: "a.c", line: 3}`. What does
/// not fit, or lies more than 64 levels down, becomes `...` and is not visited, so a huge graph
/// prints as quickly as a small one. Strings are escaped as by `printable`, and quoted.
template <class T>
std::string to_text(const T& value, std::size_t limit = 160) {
  detail::Printer out{limit};
  detail::print(out, value);
  return std::move(out).finish();
}

/// `text` as one line that is safe to show on a terminal: control characters and malformed UTF-8
/// become escapes such as `\n` and `\x1b`. Nothing is cut.
inline std::string printable(std::string_view text) {
  detail::Printer out;
  out.escape(text);
  return std::move(out).finish();
}

}  // namespace pleach
