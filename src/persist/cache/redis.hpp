// hiredis, with ownership and exceptions.
#pragma once

#include "persist/cache/redis_url.hpp"

#include <pleach/reflect/error.hpp>

#include <hiredis.h>

#include <chrono>
#include <memory>
#include <vector>

namespace pleach::detail::redis {

using Command = std::vector<std::string_view>;
using Reply = std::unique_ptr<redisReply, void (*)(void*)>;

/// The server hung up or fell silent, as opposed to refusing something.
class Lost : public Error {
 public:
  using Error::Error;
};

/// For one thread at a time. It must not be used after it has thrown. No message has the password.
class Connection {
 public:
  Connection(const RedisUrl& url, std::chrono::milliseconds timeout);

  /// Commands may be sent ahead of their replies.
  void send(const Command& command);

  /// Throws for a reply that is an error.
  Reply receive();

  Reply run(const Command& command) {
    send(command);
    return receive();
  }

  /// Whether the server has hung up since the last reply.
  bool is_stale() const;

 private:
  void connect(const RedisUrl& url);
  void log_in(const RedisUrl& url);
  Reply receive_any();
  void wait(short events) const;

  std::unique_ptr<redisContext, void (*)(redisContext*)> context_{nullptr, redisFree};
  bool uses_tls_;
  std::string password_;
  std::chrono::milliseconds timeout_;
};

/// Returns `reply`, or throws if it is not of this `REDIS_REPLY_` type.
const redisReply& expect(const redisReply& reply, int type);

inline std::string_view text_of(const redisReply& reply) { return {reply.str, reply.len}; }

}  // namespace pleach::detail::redis
