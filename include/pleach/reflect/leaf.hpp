#pragma once

#include <pleach/detail/config.hpp>

namespace pleach {

/// Specialise this to make a field type of a class that you cannot change. Give any of:
///
///     static bool equal(const T&, const T&);   // true only when the two are interchangeable
///     static std::size_t hash(const T&);       // the same for equal values
///     static std::string text(const T&);
///     static std::string to_bytes(const T&);   // the same just for equal values, on any machine
///     static T from_bytes(std::string_view);   // throws Error if they are no value's bytes
///
/// A large value need not be copied to be digested: `to_bytes` may return a
/// `std::pair<std::string, std::string_view>`, of a head and the value's own memory that follows
/// it.
///
/// What is left out comes from the type: its `==`, its `hash_value` or `std::hash`, and its `<<`.
/// A specialisation takes precedence over all else that Pleach knows of `T`, and must be visible
/// wherever `T` is used as a field.
template <class T>
struct Leaf {
  /// Tells this template from its specialisations, which leave it out.
  using Unspecialised = void;
};

}  // namespace pleach
