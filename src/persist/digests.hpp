// The versions of the digest, and what they share.
#pragma once

#include "persist/encoder.hpp"
#include "persist/sha256.hpp"

namespace pleach::detail {

/// Throws `LimitError` past `max_steps`.
Digest first_digest(const Node& root, const Compare& options,
                    std::optional<std::uint64_t> max_steps);
Digest second_digest(const Node& root, const Compare& options);

void write_heading(Encoder& out, int version, const Compare& options);

/// Hashes the end of `out` from `first_byte`, with the memory that it borrowed, and drops both.
Digest hash_message(Sha256& sha256, Encoder& out, std::size_t first_byte);

}  // namespace pleach::detail
