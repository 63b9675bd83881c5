#pragma once

#include <pleach/detail/mix.hpp>
#include <pleach/detail/siphash.hpp>

#include <compare>
#include <ostream>
#include <string>

namespace pleach {

class Factory;

/// A field that keeps apart nodes which would otherwise be one, such as two random draws. It is a
/// 128-bit token and nothing more: a seed belongs in an ordinary field. `Factory::fresh()` makes
/// one unlike any other; queries and passes, which must be repeatable, use a key or `derive`.
class Identity {
 public:
  /// The blank identity, equal to every other blank one.
  constexpr Identity() = default;

  /// The same for the same key, in any process.
  constexpr explicit Identity(std::string_view key) : bits_{detail::siphash({1, 0}, key)} {}

  /// Another identity, the same for the same parent and label.
  constexpr Identity derive(std::string_view label) const {
    Identity derived;
    derived.bits_ = detail::siphash(bits_, label);
    return derived;
  }

  friend constexpr bool operator==(const Identity&, const Identity&) = default;
  friend constexpr std::strong_ordering operator<=>(const Identity& a, const Identity& b) {
    // libc++ 14 has no `<=>` for arrays.
    return a.bits_[0] != b.bits_[0] ? a.bits_[0] <=> b.bits_[0] : a.bits_[1] <=> b.bits_[1];
  }

  friend constexpr std::size_t hash_value(const Identity& identity) {
    return static_cast<std::size_t>(detail::mix(identity.bits_[0], identity.bits_[1]));
  }

  /// Writes a short form, such as `#5f3c9a01`.
  friend std::ostream& operator<<(std::ostream& out, const Identity& identity) {
    std::string text = "#";
    for (unsigned shift = 60; shift >= 32; shift -= 4) {
      text += "0123456789abcdef"[identity.bits_[0] >> shift & 15U];
    }
    return out << text;
  }

 private:
  friend Factory;
  detail::Bits128 bits_{};
};

}  // namespace pleach

template <>
struct std::hash<pleach::Identity> {
  std::size_t operator()(const pleach::Identity& identity) const noexcept {
    return hash_value(identity);
  }
};
