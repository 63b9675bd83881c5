// The text of values.
#pragma once

#include <pleach/detail/type_name.hpp>
#include <pleach/reflect/detail/form.hpp>
#include <pleach/reflect/detail/printer.hpp>
#include <pleach/reflect/detail/standard_leaves.hpp>

#include <sstream>

namespace pleach::detail {

// Of a value that has parts.
PLEACH_DETAIL_DECLARE void print_parts(Printer& out, AnyValue value);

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
void print_streamed(Printer& out, const T& value) {
  std::ostringstream stream;
  stream << value;
  out.escape(stream.str());
}

template <class T>
void print_leaf(Printer& out, const T& value) {
  if constexpr (requires { Leaf<T>::text(value); }) {
    out.escape(Leaf<T>::text(value));
  } else if constexpr (requires { StandardLeaf<T>::print(out, value); }) {
    StandardLeaf<T>::print(out, value);
  } else if constexpr (std::is_convertible_v<T, std::string_view> && std::is_class_v<T>) {
    out.quote(value);
  } else if constexpr (Streamable<T> && shape_of<T> == Shape::leaf) {
    detail::print_streamed(out, value);
  } else {
    out.write("<");
    out.write(short_name(typeid(T)));
    out.write(">");
  }
}

template <class T>
void print_digits(Printer& out, T value) {
  const auto bits = static_cast<WidestUnsigned>(value);
  out.integer(is_negative(value), is_negative(value) ? -bits : bits);
}

template <class T>
void print_integer(Printer& out, T value) {
  if constexpr (NamedEnum<T>) {
    const std::string_view name = enumerator_name(enumerators_of<T>, detail::stored_bits(value));
    if (!name.empty()) {
      return out.write(name);
    }
  }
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
    detail::print_streamed(out, value);
  } else {
    out.write(short_name(typeid(T)));
    out.write("(");
    detail::print_digits(out, static_cast<Underlying<T>>(value));
    out.write(")");
  }
}

// Of a value that has no parts, and is no handle.
template <class T>
void print_plain(Printer& out, const T& value) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::integer) {
    detail::print_integer(out, value);
  } else if constexpr (shape == Shape::floating) {
    out.floating(value);
  } else if constexpr (shape == Shape::string) {
    out.quote(value);
  } else if constexpr (std::is_convertible_v<const T&, const char*> && !std::is_class_v<T>) {
    const char* const text = value;
    text != nullptr ? out.quote(text) : out.write("null");
  } else if constexpr (std::is_same_v<T, std::monostate>) {
    out.write("none");
  } else {
    detail::print_leaf(out, value);
  }
}

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/reflect/detail/compiled/print.hpp>
#endif
