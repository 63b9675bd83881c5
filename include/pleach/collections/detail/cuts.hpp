// Where a level of a tree is cut into chunks. Each item has a hash, and a chunk starts at each that
// is no greater than any within `Reach` of it. So a cut depends only on what is near it, and chunks
// have about twice that many items. Content with a shorter period is cut once in each, into equal
// chunks, which the level above counts instead of listing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace pleach::detail::chunks {

inline constexpr std::size_t leaf_reach = 16, branch_reach = 4;

// Calls `chunk(first, last)` for each chunk of `size` items but the last, and returns where that
// starts. They start at a cut, or with the level, in whose first stretch there is none. Unless they
// end with the level, `hashes` has those of the next `Reach` too. If they end at a cut, the next
// one is enough, since nothing near a cut is less than it.
template <std::size_t Reach, class Chunk>
std::size_t cut(std::span<const std::uint64_t> hashes, std::size_t size, bool starts_level,
                Chunk&& chunk) {
  std::size_t first = 0;
  for (std::size_t at = starts_level ? Reach + 1 : 1; at < size;) {
    const std::uint64_t own = hashes[at];
    const auto is_less = [own](std::uint64_t other) { return other < own; };
    const auto after = hashes.subspan(at + 1, std::min(Reach, hashes.size() - at - 1));
    auto next = std::find_if(after.begin(), after.end(), is_less);
    if (next == after.end()) {
      if (const auto before = hashes.first(at).last(std::min(Reach, at));
          std::none_of(before.begin(), before.end(), is_less)) {
        chunk(first, at);
        first = at;
      }
      next = std::find(after.begin(), after.end(), own);
    }
    at += 1 + static_cast<std::size_t>(next - after.begin());
  }
  return first;
}

}  // namespace pleach::detail::chunks
