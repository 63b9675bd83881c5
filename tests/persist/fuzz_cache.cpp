// The target for `./dev fuzz cache`. Its input is tried as the location of a store, as a password,
// as an entry, and as an artifact. No store is used but one in memory.
#include <pleach/persist/cache.hpp>

#include <cstdlib>

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

// The store's name, or else why there is none.
std::string outcome_of(const std::string& location) {
  try {
    return pleach::open_store(location)->name();
  } catch (const pleach::Error& error) {
    return error.what();
  }
}

void try_as_location(const std::string& text) {
  const std::string outcome = outcome_of(text);
  require(outcome.find_first_of("\n\x1b") == std::string::npos);
  if (outcome.starts_with("redis://") || outcome.starts_with("valkey://")) {
    require(outcome_of(outcome) == outcome);
  }
}

void try_as_password(const std::string& text) {
  for (const char* start : {"redis://", "redis://me:", "redis//:", "me:", ":"}) {
    for (const char* end : {"@host", "@host:7/1"}) {
      const std::string outcome = outcome_of(start + ("hunter2" + text + "hunter2") + end);
      require(outcome.find("hunter2") == std::string::npos);
    }
  }
}

void try_as_entry(const std::string& bytes) {
  const auto store = pleach::memory_store();
  pleach::CompileCache cache{{store}, {.warn = [](const std::string&) {}}};
  const pleach::Digest key{};
  const auto get = [&](const std::string& made) { return cache.get(key, [&] { return made; }); };
  store->put(key, bytes);
  const std::string artifact = get(bytes);
  require(get("again") == artifact);

  // An entry is taken only if it is the very one that its artifact makes.
  if (cache.counters().misses != 0) return;
  store->clear();
  get(artifact);
  require(store->get(key) == bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text{data, data + size};
  try_as_location(text);
  try_as_location("redis://" + text);
  try_as_password(text);
  try_as_entry(text);
  try_as_entry("\x89PLCACH\n\x01" + std::string(32, '\0') + text);
  return 0;
}
