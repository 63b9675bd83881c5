#pragma once

#include <string>
#include <string_view>

namespace pleach::detail {

inline constexpr std::string_view redis_url_form = "redis://[[user:]password@]host[:port][/db]";

/// The name of the scheme that `text` starts with in either case, in lower case. Empty for none.
std::string_view redis_scheme_of(std::string_view text);

struct RedisUrl {
  /// Throws an `Error` that quotes no part of `url`, since any part may be a misplaced password.
  explicit RedisUrl(std::string_view url);

  /// In full, but for the user and password.
  std::string name() const;

  bool uses_tls() const { return scheme == "rediss" || scheme == "valkeys"; }

  std::string_view scheme;     // static text
  std::string user, password;  // empty for none
  std::string host = "127.0.0.1";
  int port = 6379;
  int database = 0;
};

}  // namespace pleach::detail
