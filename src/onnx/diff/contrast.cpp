#include "onnx/diff/contrast.hpp"

#include "onnx/data.hpp"
#include "onnx/data_text.hpp"
#include "onnx/diff/weights.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace pleach::onnx {
namespace {

// The most that a reader can compare at a glance.
constexpr std::size_t most_elements = 8;
constexpr std::size_t most_bytes = 100;

constexpr std::array<const char*, std::variant_size_v<Setting>> kind_names = {
    "an integer",
    "a float",
    "a string",
    "a tensor",
    "integers",
    "floats",
    "strings",
    "tensors",
    "a graph",
    "graphs",
    "a type or a reference"};

template <class T>
bool same(const T& a, const T& b) {
  return Equal{}(a, b);
}

bool same(const Data& a, const Data& b) { return same_data(a, b); }

template <class T>
std::string text_of(const T& value) {
  return to_text(value);
}

std::string text_of(const Data& data) { return data_text(data); }

Contrast within(const std::string& place, Contrast inner) {
  inner.place.insert(0, place);
  return inner;
}

// Only NaNs differ and are written alike.
template <class Number>
Contrast between(Number a, Number b) requires std::is_arithmetic_v<Number> {
  if (to_text(a) != to_text(b)) return {to_text(a), to_text(b)};
  return {to_text(a), "a NaN of other bits"};
}

Contrast between(const std::string& a, const std::string& b) {
  const Contrast whole{quoted_name(a), quoted_name(b)};
  if (std::max(whole.a.size(), whole.b.size()) <= most_bytes) return whole;
  constexpr std::size_t context = 12;
  const std::size_t first = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  const std::size_t start = first - std::min(first, context);
  return {to_text(a.substr(start), most_bytes), to_text(b.substr(start), most_bytes),
          "[from byte " + std::to_string(start) + ']'};
}

Contrast between(const Data& a, const Data& b);

template <class T>
Contrast at_first_difference(std::span<const T> a, std::span<const T> b,
                             const std::string& unit = "") {
  const std::size_t shared = std::min(a.size(), b.size());
  std::size_t first = shared;
  std::size_t later = 0;
  for (std::size_t at = 0; at < shared; ++at) {
    if (same(a[at], b[at])) continue;
    first == shared ? first = at : ++later;
  }
  const auto text = [&](std::span<const T> list) {
    return first < list.size() ? text_of(list[first]) : "";
  };
  Contrast found = first < shared ? between(a[first], b[first]) : Contrast{text(a), text(b)};
  if (later > 0) found.rest += ", and " + support::counted(later, "later element");
  if (a.size() != b.size()) {
    found.rest += ", length " + arrow(std::to_string(a.size()), std::to_string(b.size()));
  }
  return within('[' + unit + std::to_string(first) + ']', std::move(found));
}

Contrast between_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  const auto numbers = [](std::span<const std::byte> bytes) {
    return std::span{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  };
  return at_first_difference(numbers(a), numbers(b), "byte ");
}

Contrast between_tensors(const tensor::Tensor& a, const tensor::Tensor& b) {
  if (a.shape() != b.shape())
    return within("[shape]", at_first_difference<std::int64_t>(a.shape(), b.shape()));
  return dispatch(a.element_type(), [&]<class T>(T) {
    return at_first_difference(a.elements<T>(), b.elements<T>());
  });
}

Contrast between(const Data& a, const Data& b) {
  if (data_text(a) != data_text(b)) return {data_text(a), data_text(b)};
  if (a.indices != b.indices)
    return within("[indices]", between_tensors(a.indices.value(), b.indices.value()));
  if (!held_element(a.element)) return between_bytes(a.elements.bytes(), b.elements.bytes());
  return between_tensors(a.elements, b.elements);
}

Contrast between(const Encoded& a, const Encoded& b) {
  if (a.text != b.text) return {a.text, b.text};
  return between_bytes(std::as_bytes(std::span{a.bytes}), std::as_bytes(std::span{b.bytes}));
}

template <class T>
Contrast between(const std::vector<T>& a, const std::vector<T>& b) {
  if (std::max(a.size(), b.size()) <= most_elements) {
    const Contrast whole{setting_text(a), setting_text(b)};
    if (whole.a != whole.b && std::max(whole.a.size(), whole.b.size()) <= most_bytes) return whole;
  }
  return at_first_difference<T>(a, b);
}

}  // namespace

std::string arrow(const std::string& a, const std::string& b) {
  const std::string from = a.empty() ? "none" : a;
  const std::string to = b.empty() ? "none" : b;
  return from + " -> " + (from != to ? to : "another that is written alike");
}

Contrast contrast(const Setting& a, const Setting& b) {
  if (a.index() != b.index()) {
    Contrast whole{setting_text(a), setting_text(b)};
    return whole.a != whole.b ? whole : Contrast{kind_names[a.index()], kind_names[b.index()]};
  }
  return std::visit(
      [&]<class T>(const T& value) -> Contrast {
        if constexpr (std::is_same_v<T, Ref<Graph>> || std::is_same_v<T, std::vector<Ref<Graph>>>) {
          return {setting_text(a), setting_text(b)};
        } else {
          return between(value, std::get<T>(b));
        }
      },
      a);
}

}  // namespace pleach::onnx
