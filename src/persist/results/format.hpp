// The bytes of stored results, as docs/formats.md specifies them. What reads them throws `Error`
// if they are malformed.
#pragma once

#include <pleach/detail/callback.hpp>
#include <pleach/node/detail/bytes/decoder.hpp>

#include "persist/encoder.hpp"
#include "persist/sha256.hpp"

namespace pleach::detail::stored {

inline constexpr char format_version = 1;
inline constexpr std::size_t name_size = 16, node_tag_size = 8;

/// A node that weighs this much, or a value that has as many bytes, is stored apart.
inline constexpr std::size_t heavy = 512;

/// The first bytes of the two kinds of blob.
inline constexpr char piece_mark = 'p', bundle_mark = 'b';

struct DigestHash {
  std::size_t operator()(const Digest& digest) const noexcept {
    return std::bit_cast<std::array<std::size_t, sizeof digest / sizeof(std::size_t)>>(digest)[0];
  }
};
template <class Value>
using DigestMap = std::unordered_map<Digest, Value, DigestHash>;

Digest read_digest(Decoder& in);

/// Where a blob is.
struct Link {
  Digest digest;
  std::uint64_t size;
};

std::string link_text(const Link& link);

/// Nothing if an item holds its piece itself.
std::optional<Link> link_in(std::string_view item);

/// Those that a piece starts with.
std::vector<Link> read_links(Decoder& piece);

/// One thing that a run did.
struct Step {
  enum class Kind : char {
    input = 'i',    // a name and keys, and the fingerprint of the value
    query = 'q',    // the same
    bundle = 'b',   // a link to more steps
    silent = 's',   // the same, whose diagnostics do not count
    emitted = 'e',  // a digest and the text of a call, and its diagnostics
    fork = '(',     // The queries up to the join were read whatever their values.
    join = ')',
  };

  Kind kind;
  std::string_view what = {}, detail = {};
};

Step read_step(Decoder& in);
void write_step(Encoder& out, const Step& step);

/// One result.
struct Result {
  std::string_view steps, diagnostics, value;
};

Result result_in(std::string_view bytes);
std::string bytes_of(const Result& result);

/// A *record* has the last few results of one call, newest first.
Digest record_key(Sha256& sha256, std::string_view name_and_keys);
std::vector<std::string_view> results_in(std::string_view record);
std::string record_of(std::span<const std::string_view> results);

inline bool is_blob(std::string_view bytes) {
  return bytes.starts_with(piece_mark) || bytes.starts_with(bundle_mark);
}

/// Gives the key of each record and small blob that is likely to be needed after this one.
void for_each_mention(Sha256& sha256, std::string_view bytes, Callback<void, const Digest&> take);

}  // namespace pleach::detail::stored
