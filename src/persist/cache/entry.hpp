// A cache entry, as docs/formats.md specifies it.
#pragma once

#include "persist/sha256.hpp"

namespace pleach::detail {

std::string make_entry(Sha256& sha256, const Digest& key, std::string_view artifact);

/// Throws `Error` unless `entry` is whole, and was made for `key`.
std::string artifact_of(Sha256& sha256, const Digest& key, std::string entry);

/// Throws the `LimitError` that `CacheStore::put` promises, if `entry` is over `max_bytes`.
void check_fits(std::string_view entry, std::uint64_t max_bytes);

}  // namespace pleach::detail
