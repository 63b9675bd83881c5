// A mistyped URL must not become a path, which would keep its password in messages and on disk.
#include <pleach/persist/store.hpp>

#include "persist/cache/redis_url.hpp"

#include <algorithm>

namespace pleach {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_digits(std::string_view text) { return text.find_first_not_of("0123456789") == nowhere; }

// The `host:port[/db]` that `text` has after any credentials and before any options, or nothing.
std::string_view address_in(std::string_view text) {
  text.remove_prefix(text.rfind('@') + 1);
  text = text.substr(0, text.find_first_of("?,"));
  const std::string_view server = text.substr(0, text.find('/'));
  const std::size_t colon = server.rfind(':');
  if (colon == nowhere) return {};
  const std::string_view host = server.substr(0, colon), port = server.substr(colon + 1);
  const bool is_address = (host.find(':') == nowhere || host.ends_with(']') || host == "::1") &&
                          !port.empty() && port.size() <= 5 && is_digits(port) &&
                          is_digits(text.substr(std::min(server.size() + 1, text.size())));
  return is_address ? text : "";
}

// As in `user:password@host`, where the password may have slashes.
bool starts_with_credentials(std::string_view text) {
  const std::size_t colon = text.find(':');
  return colon < text.find('/') && text.find('@', colon) != nowhere;
}

// Without what is left of `redis://` at its start, as in `redis//host:6379`.
std::string_view after_broken_scheme(std::string_view text) {
  const std::string_view rest = text.substr(detail::redis_scheme_of(text).size());
  if (!rest.starts_with('/') && !rest.starts_with(":/")) return text;
  return rest.substr(std::min(rest.find_first_not_of(":/"), rest.size()));
}

void refuse_if_meant_as_url(std::string_view location) {
  if (location.starts_with("./") || location.starts_with("../")) return;
  const bool has_scheme = location.starts_with("redis:");
  const bool has_password = location.find('@', location.find("/:")) != nowhere;
  if (location.starts_with('/') && !location.starts_with("//") && !has_password) return;
  const std::string_view rest = after_broken_scheme(location), address = address_in(rest);
  if (address.empty() && !has_scheme && !has_password && !starts_with_credentials(rest)) return;

  const std::string credentials = rest.find('@') == nowhere ? "" : "[user:]password@";
  const std::string url = address.empty() ? std::string{detail::redis_url_form}
                                          : "redis://" + credentials + printable(address);
  throw Error{"the cache looks like a mistyped URL; write " + url +
              ", or for a file of that name start with ./"};
}

}  // namespace

#ifndef PLEACH_HAS_REDIS
std::shared_ptr<CacheStore> redis_store(std::string_view, const StoreOptions&) {
  throw Error{"this build of Pleach has no Redis store; configure it with -Dredis=enabled"};
}
#endif

std::shared_ptr<CacheStore> open_store(std::string_view location, const StoreOptions& options) {
  const std::size_t scheme_size = location.find("://");
  if (scheme_size == nowhere) {
    refuse_if_meant_as_url(location);
    return sqlite_store(location, options);
  }
  if (scheme_size == 0 || detail::redis_scheme_of(location).size() != scheme_size) {
    throw Error{
        "a cache is a file, or a URL that starts with redis://, rediss://, valkey:// or "
        "valkeys://; other schemes are not supported"};
  }
  return redis_store(location, options);
}

}  // namespace pleach
