#include "persist/cache/entry.hpp"

#include "support/errors.hpp"

namespace pleach::detail {
namespace {

constexpr std::string_view magic = "\x89PLCACH\n";
constexpr char version = 1;
constexpr std::size_t digest_size = sizeof(Digest::bytes);
constexpr std::size_t head_size = magic.size() + sizeof version + digest_size;

}  // namespace

std::string make_entry(Sha256& sha256, const Digest& key, std::string_view artifact) {
  std::string entry;
  entry.reserve(head_size + artifact.size() + digest_size);
  entry.append(magic).append(1, version).append(as_text(key)).append(artifact);
  entry += as_text(sha256(entry));
  return entry;
}

std::string artifact_of(Sha256& sha256, const Digest& key, std::string entry) {
  const auto refuse = [&](const char* reason) {
    throw Error{"the entry for " + key.hex() + ' ' + reason};
  };
  if (entry.size() < head_size + digest_size || !entry.starts_with(magic)) refuse("is damaged");
  if (entry[magic.size()] != version) refuse("is damaged, or from a later version of Pleach");
  const std::string_view checked{entry.data(), entry.size() - digest_size};
  if (!entry.ends_with(as_text(sha256(checked)))) refuse("is damaged");
  if (!checked.substr(0, head_size).ends_with(as_text(key))) refuse("belongs to another key");
  entry.resize(checked.size());
  entry.erase(0, head_size);
  return entry;
}

void check_fits(std::string_view entry, std::uint64_t max_bytes) {
  if (entry.size() > max_bytes) {
    throw LimitError{"an entry of " + support::counted(entry.size(), "byte") +
                     " is over the limit of " + std::to_string(max_bytes)};
  }
}

}  // namespace pleach::detail
