#include <pleach/structure/detail/nesting.hpp>

#include "persist/digests.hpp"

namespace pleach {

void detail::write_heading(Encoder& out, int version, const Compare& options) {
  out.text("pleach digest " + std::to_string(version));
  out.count((options.map_free_variables ? 1U : 0U) + (options.variable_fields ? 2U : 0U));
}

// A message starts with its type's name, so a run that is borrowed at its start is its parent's.
Digest detail::hash_message(Sha256& sha256, Encoder& out, std::size_t first_byte) {
  std::string_view rest = out.bytes;
  std::vector<std::string_view> pieces;  // last first
  while (!out.borrowed.empty() && out.borrowed.back().at > first_byte) {
    const auto [at, memory] = out.borrowed.back();
    out.borrowed.pop_back();
    pieces.insert(pieces.end(), {rest.substr(at), memory});
    rest = rest.substr(0, at);
  }
  rest.remove_prefix(first_byte);
  if (!pieces.empty()) pieces.push_back(rest);
  std::reverse(pieces.begin(), pieces.end());
  const Digest digest = pieces.empty() ? sha256(rest) : sha256.of_pieces(pieces);
  out.bytes.resize(first_byte);
  return digest;
}

bool detail::is_limited(const Node& root, const Compare& options) {
  const Nesting nested = nesting(root, options.variable_fields);
  return nested.is_tangled && nested.scopes >= std::uint64_t{1} << 24U;
}

Digest digest(const Ref<>& root, const Compare& options, const DigestFormat& format) {
  const detail::Node& node = detail::node_of(root);
  if (format.version == 2) return detail::second_digest(node, options);
  if (format.version != 1) {
    throw Error{"there is no version " + std::to_string(format.version) +
                " of the digest; ask for 1 or 2"};
  }
  const bool is_limited = detail::is_limited(node, options);
  return detail::first_digest(node, options,
                              is_limited ? std::optional{format.max_steps} : std::nullopt);
}

}  // namespace pleach
