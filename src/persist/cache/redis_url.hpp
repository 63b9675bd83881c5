#pragma once

#include <string>
#include <string_view>

namespace pleach::detail {

struct RedisUrl {
  /// Throws an `Error` that quotes no part of `url`, since any part may be a misplaced password.
  explicit RedisUrl(std::string_view url);

  /// In full, but for the password.
  std::string name() const;

  std::string password;  // empty for none
  std::string host;
  int port = 6379;
  int database = 0;
};

}  // namespace pleach::detail
