#pragma once

#include <pleach/detail/mix.hpp>
#include <pleach/reflect/detail/check.hpp>
#include <pleach/reflect/detail/parts.hpp>

#include <cstring>

namespace pleach {
namespace detail {

template <class T>
std::uint64_t mix_bytes(std::uint64_t state, const T& value, std::size_t size) {
  std::array<std::uint64_t, (sizeof(T) + 7) / 8> words{};
  std::memcpy(words.data(), &value, size);
  for (const std::uint64_t word : words) {
    state = mix(state, word);
  }
  return state;
}

template <class T>
std::uint64_t hash_into(std::uint64_t state, const T& value);

struct HashPart {
  std::uint64_t state;

  template <class T>
  bool operator()(const T& part) {
    state = detail::hash_into(state, part);
    return true;
  }
};

// Adds a value to a hash. Tags go in too, so neighbours never run together.
template <class T>
std::uint64_t hash_into(std::uint64_t state, const T& value) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::integer && sizeof(T) <= sizeof state) {
    return mix(state, static_cast<std::uint64_t>(value));
  } else if constexpr (shape == Shape::integer) {
    return detail::mix_bytes(state, value, sizeof(T));
  } else if constexpr (shape == Shape::floating) {
    return detail::mix_bytes(state, value, detail::value_bytes(value).size());
  } else if constexpr (shape == Shape::handle) {
    return mix(state, HandleTraits<T>::hash(value));
  } else if constexpr (shape == Shape::string) {
    return mix_text(state, value);
  } else if constexpr (Block<T>) {
    return mix_text(state, detail::block_bytes(value));
  } else if constexpr (shape == Shape::leaf) {
    return mix(state, detail::leaf_hash(value));
  } else if constexpr (Chunked<T>) {
    return mix(state, hash_value(value));
  } else if constexpr (Container<T> && Unordered<T>) {
    std::uint64_t sum = 0;
    for (const auto& element : value) {
      sum += detail::hash_into(hash_seed, element);
    }
    return mix(mix(state, value.size()), sum);
  } else {
    HashPart hash{state};
    if constexpr (Tagged<T>) {
      hash.state = mix(state, detail::tag_of(value));
    }
    detail::all_parts(hash, value);
    return hash.state;
  }
}

}  // namespace detail

/// Hashes any supported value, ignored fields included, in time linear in its size; a handle costs
/// O(1). Values that `Equal` finds equal hash alike. The result is for tables, not for storing.
struct Hash {
  /// The hash of `value`.
  template <class T>
  std::size_t operator()(const T& value) const {
    if constexpr (detail::is_supported<T>) {
      return static_cast<std::size_t>(detail::hash_into(detail::hash_seed, value));
    } else {
      return sizeof(detail::Reject<T>);
    }
  }
};

}  // namespace pleach
