// TLS for a hiredis connection, in a build that has hiredis_ssl.
#pragma once

#include <hiredis.h>

#include <functional>
#include <string>

namespace pleach::detail::redis {

/// Throws `Error` in a build that has not.
void require_tls();

/// Starts TLS on a connection that does not block, and throws unless an authority that OpenSSL
/// trusts has certified the server as `host`. `wait` returns when the socket has the `poll` events.
void secure(redisContext& context, const std::string& host, const std::function<void(short)>& wait);

/// Why OpenSSL failed on this thread, which hiredis does not pass on, or else `otherwise`.
std::string tls_reason(const char* otherwise);

}  // namespace pleach::detail::redis
