#include "persist/results/shelf.hpp"

namespace pleach::detail::stored {

std::vector<std::string> Shelf::results(std::size_t layer, const Digest& key) {
  std::vector<std::string> all = layer == 0 ? outbox.pending(key) : std::vector<std::string>{};
  try {
    if (const std::optional<std::string> record = inbox.take(layer, key)) {
      for (const std::string_view result : results_in(*record)) all.emplace_back(result);
    }
  } catch (const Error& error) {
    complain(error.what());
  }
  return all;
}

std::string Shelf::blob(const Link& link) {
  if (std::vector<std::string> pending = outbox.pending(link.digest); !pending.empty()) {
    return std::move(pending[0]);
  }
  for (std::size_t layer = 0; layer != layers.size(); ++layer) {
    if (std::optional<std::string> bytes = inbox.take(layer, link.digest)) {
      if (layer != 0) outbox.add_blob(link.digest, *bytes, layer);
      return std::move(*bytes);
    }
  }
  throw Missing{};
}

void Shelf::complain(const std::string& why) {
  if (!has_complained_.exchange(true))
    layers.say(0, "a stored result cannot be used, since " + why);
}

}  // namespace pleach::detail::stored
