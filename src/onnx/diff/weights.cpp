#include "onnx/diff/weights.hpp"

#include "onnx/data.hpp"
#include "onnx/data_text.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>

namespace pleach::onnx {
namespace {

using Bytes = std::span<const std::byte>;
using Elements = Cause::Elements;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// A floating-point type of at most 16 bits.
struct SmallFloat {
  enum Specials { ieee, nan_is_all_ones, nan_is_minus_zero, finite };

  std::string_view name;
  int exponent_bits;
  int fraction_bits;
  int bias;
  Specials specials;

  double value(std::uint32_t bits) const {
    const std::uint32_t sign = 1U << (exponent_bits + fraction_bits);
    const std::uint32_t one = 1U << fraction_bits;
    const std::uint32_t magnitude = bits & (sign - 1);
    const std::uint32_t fraction = bits & (one - 1);
    const int exponent = static_cast<int>(magnitude >> fraction_bits);
    if (specials == nan_is_all_ones && magnitude == sign - 1) return not_a_number;
    if (specials == nan_is_minus_zero && bits == sign) return not_a_number;
    double size = exponent == 0 && fraction_bits > 0
                      ? std::ldexp(fraction, 1 - bias - fraction_bits)
                      : std::ldexp(one + fraction, exponent - bias - fraction_bits);
    if (specials == ieee && magnitude >= sign - one) {
      size = fraction == 0 ? std::numeric_limits<double>::infinity() : not_a_number;
    }
    return (bits & sign) != 0 ? -size : size;
  }
};

constexpr auto small_floats = std::to_array<SmallFloat>({
    {"float16", 5, 10, 15, SmallFloat::ieee},
    {"bfloat16", 8, 7, 127, SmallFloat::ieee},
    {"float8e4m3fn", 4, 3, 7, SmallFloat::nan_is_all_ones},
    {"float8e4m3fnuz", 4, 3, 8, SmallFloat::nan_is_minus_zero},
    {"float8e5m2", 5, 2, 15, SmallFloat::ieee},
    {"float8e5m2fnuz", 5, 2, 16, SmallFloat::nan_is_minus_zero},
    {"float8e8m0", 8, 0, 127, SmallFloat::nan_is_all_ones},
    {"float4e2m1", 2, 1, 1, SmallFloat::finite},
});

template <class T>
T load(Bytes bytes, std::size_t index) {
  T value;
  std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
  return value;
}

// For any width up to 64 bits. The first of the elements that share a byte is its low bits.
std::uint64_t load_bits(Bytes bytes, std::size_t index, int bits) {
  if (bits == 64) return load<std::uint64_t>(bytes, index);
  if (bits == 32) return load<std::uint32_t>(bytes, index);
  if (bits == 16) return load<std::uint16_t>(bytes, index);
  return load<std::uint8_t>(bytes, index * bits / 8) >> (index * bits % 8) & ((1U << bits) - 1);
}

template <class Load, class Distance>
Elements tally(Bytes a, Bytes b, std::uint64_t total, const Load& read, const Distance& distance) {
  std::uint64_t differing = 0;
  double largest = 0;
  for (std::size_t at = 0; at < total; ++at) {
    const auto x = read(a, at);
    const auto y = read(b, at);
    if (x == y) continue;
    ++differing;
    const double gap = distance(x, y);
    if (std::isnan(gap) || gap > largest) largest = gap;
  }
  return {differing, total, largest};
}

template <class Float, class Bits>
double float_gap(Bits x, Bits y) {
  return x == y ? 0 : std::abs(double{std::bit_cast<Float>(x)} - std::bit_cast<Float>(y));
}

template <class Float, class Bits>
Elements compare_floats(Bytes a, Bytes b, std::uint64_t total, bool is_complex) {
  if (!is_complex) {
    return tally(
        a, b, total, [](Bytes bytes, std::size_t at) { return load<Bits>(bytes, at); },
        [](Bits x, Bits y) { return float_gap<Float>(x, y); });
  }
  using Parts = std::array<Bits, 2>;
  return tally(a, b, total, load<Parts>, [](const Parts& x, const Parts& y) {
    return std::hypot(float_gap<Float>(x[0], y[0]), float_gap<Float>(x[1], y[1]));
  });
}

Elements compare_strings(Bytes a, Bytes b, std::uint64_t total) {
  const auto take = [](Bytes& rest) {
    const Bytes text = rest.subspan(sizeof(std::uint64_t), load<std::uint64_t>(rest, 0));
    rest = rest.subspan(sizeof(std::uint64_t) + text.size());
    return text;
  };
  Elements found{.total = total};
  while (!a.empty() && !b.empty()) {
    const Bytes x = take(a);
    const Bytes y = take(b);
    if (!std::equal(x.begin(), x.end(), y.begin(), y.end())) ++found.differing;
  }
  return found;
}

Elements compare_elements(Bytes a, Bytes b, std::uint64_t total, const ElementFacts& facts) {
  const int bits = facts.bits;
  if (bits == 0) return compare_strings(a, b, total);
  const auto read = [bits](Bytes bytes, std::size_t at) { return load_bits(bytes, at, bits); };
  if (!facts.is_floating) {
    // With the sign bit flipped, signed numbers are in the order of unsigned ones.
    const std::uint64_t sign = facts.name.starts_with("int") ? std::uint64_t{1} << (bits - 1) : 0;
    return tally(a, b, total, read, [sign](std::uint64_t x, std::uint64_t y) {
      return static_cast<double>(std::max(x ^ sign, y ^ sign) - std::min(x ^ sign, y ^ sign));
    });
  }
  for (const SmallFloat& type : small_floats) {
    if (type.name != facts.name) continue;
    return tally(a, b, total, read, [&](std::uint32_t x, std::uint32_t y) {
      return std::abs(type.value(x) - type.value(y));
    });
  }
  const bool is_complex = facts.name.starts_with("complex");
  return bits == (is_complex ? 64 : 32)
             ? compare_floats<float, std::uint32_t>(a, b, total, is_complex)
             : compare_floats<double, std::uint64_t>(a, b, total, is_complex);
}

// How many elements a tensor holds, if that is known and the same as in `other`.
std::optional<std::uint64_t> held_count(const Data& data, const Data& other, int bits) {
  if (!data.indices) return tensor::element_count(data.shape);
  if (data.indices != other.indices || data.indices->shape().empty()) return std::nullopt;
  const std::uint64_t count = data.indices->shape().front();
  const std::size_t bytes = std::min(byte_size(data.elements), byte_size(other.elements));
  if (bits > 0 && count > bytes * 8 / bits) return std::nullopt;
  return count;
}

std::string elements_text(const Elements& elements) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << elements.differing << " of " << support::counted(elements.total, "element")
       << (elements.differing == 1 ? " differs" : " differ");
  if (elements.largest_difference) text << ", by at most " << *elements.largest_difference;
  return text.str();
}

}  // namespace

bool same_data(const Data& a, const Data& b) {
  return a.element == b.element && a.shape == b.shape && a.indices == b.indices &&
         a.elements == b.elements;
}

Cause weight_change(const Data& a, const Data& b) {
  Cause cause{.kind = Cause::Kind::weight_changed, .detail = type_text(a)};
  if (cause.detail != type_text(b)) {
    cause.detail += " -> " + type_text(b);
    return cause;
  }
  const ElementFacts* facts = facts_of(a.element);
  if (const auto total = facts != nullptr ? held_count(a, b, facts->bits) : std::nullopt) {
    cause.elements = compare_elements(a.elements.bytes(), b.elements.bytes(), *total, *facts);
    cause.detail += ", " + elements_text(*cause.elements);
  } else {
    cause.detail += a.indices == b.indices ? ", its bytes differ" : ", its indices differ";
  }
  return cause;
}

bool is_within(std::optional<double> tolerance, const Data& weight, const Cause& change) {
  if (!tolerance || !change.elements || !facts_of(weight.element)->is_floating) return false;
  return change.elements->largest_difference.value_or(not_a_number) <= *tolerance;
}

}  // namespace pleach::onnx
