#include <pleach/persist/store.hpp>

namespace pleach {

#ifndef PLEACH_HAS_REDIS
std::shared_ptr<CacheStore> redis_store(std::string_view, const StoreOptions&) {
  throw Error{"this build of Pleach has no Redis store; configure it with -Dredis=enabled"};
}
#endif

std::shared_ptr<CacheStore> open_store(std::string_view location, const StoreOptions& options) {
  // A mistyped URL must not become a path, which messages would show with its password.
  if (location.starts_with("redis:")) return redis_store(location, options);
  if (location.find("://") != std::string_view::npos) {
    throw Error{"a cache is a file or a redis:// URL; other schemes are not supported"};
  }
  if (location.find('@', location.find("/:")) != std::string_view::npos) {
    throw Error{"the cache looks like a mistyped URL; write redis://[:password@]host[:port][/db]"};
  }
  return sqlite_store(location, options);
}

}  // namespace pleach
