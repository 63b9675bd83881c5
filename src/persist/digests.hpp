// The versions of the digest, and what they share.
#pragma once

#include "persist/encoder.hpp"
#include "persist/schemas.hpp"
#include "persist/sha256.hpp"

namespace pleach::detail {

/// Throws `LimitError` past `max_steps`.
Digest first_digest(const Node& root, const Compare& options,
                    std::optional<std::uint64_t> max_steps);
Digest second_digest(const Node& root, const Compare& options);

/// Whether version 1 may throw `LimitError` from `digest`.
bool is_limited(const Node& root, const Compare& options);

/// A note does not list the types below it, so it would hide two that are stored under one name.
inline bool may_use_notes(const Node& root) { return !has_namesakes_in_factory(root); }

/// The work that is always worth a note.
inline constexpr std::size_t ample_work = 16;

/// A node with this many items is wide.
inline constexpr std::size_t wide = 32;

/// `work` is about how many nodes it would take to make a result again from the notes below it.
/// Each edit below a wide node asks for all its children, so less is enough for those.
constexpr bool is_worth_noting(std::size_t work, bool is_in_wide_node) {
  return work >= (is_in_wide_node ? 2 : ample_work);
}

void write_heading(Encoder& out, int version, const Compare& options);

/// Hashes the end of `out` from `first_byte`, with the memory that it borrowed, and drops both.
Digest hash_message(Sha256& sha256, Encoder& out, std::size_t first_byte);

}  // namespace pleach::detail
