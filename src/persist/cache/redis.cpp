#include "persist/cache/redis.hpp"

#include <pleach/reflect/error.hpp>
#include <pleach/reflect/text.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace pleach::detail::redis {
namespace {

// To a socket, zero means for ever.
timeval as_timeval(std::chrono::milliseconds timeout) {
  const auto count =
      std::clamp<decltype(timeout)>(timeout, std::chrono::milliseconds{1}, std::chrono::days{1})
          .count();
  return {static_cast<time_t>(count / 1000), static_cast<suseconds_t>(count % 1000 * 1000)};
}

[[noreturn]] void fail(int error) {
  throw Error{error == EAGAIN ? "the server did not answer in time"
                              : std::generic_category().message(error)};
}

}  // namespace

Connection::Connection(const RedisUrl& url, std::chrono::milliseconds timeout)
    : password_{url.password} {
  context_.reset(redisConnectWithTimeout(url.host.c_str(), url.port, as_timeval(timeout)));
  if (!context_) throw std::bad_alloc{};
  if (context_->err != 0 || redisSetTimeout(context_.get(), as_timeval(timeout)) != REDIS_OK) {
    throw Error{"cannot connect: " + printable(context_->errstr)};
  }
  ::fcntl(context_->fd, F_SETFD, FD_CLOEXEC);
  if (!password_.empty()) {
    send({"AUTH", password_});
    // The reply is not shown, since it may quote any part of the command.
    if (receive_any()->type != REDIS_REPLY_STATUS) throw Error{"the server refused the password"};
  }
  if (url.database != 0) run({"SELECT", std::to_string(url.database)});
}

// hiredis would write without MSG_NOSIGNAL, and a server that hung up would kill the process.
void Connection::send(const Command& command) {
  std::vector<const char*> words;
  std::vector<std::size_t> sizes;
  for (const std::string_view word : command) {
    words.push_back(word.empty() ? "" : word.data());
    sizes.push_back(word.size());
  }
  char* bytes = nullptr;
  const auto size =
      redisFormatCommandArgv(&bytes, static_cast<int>(words.size()), words.data(), sizes.data());
  if (size < 0) throw std::bad_alloc{};
  const std::unique_ptr<char, void (*)(char*)> owner{bytes, redisFreeCommand};
  for (std::string_view rest{bytes, static_cast<std::size_t>(size)}; !rest.empty();) {
    const ssize_t sent = ::send(context_->fd, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(sent));
    } else if (errno != EINTR) {
      fail(errno);
    }
  }
}

Reply Connection::receive_any() {
  void* reply = nullptr;
  if (redisGetReply(context_.get(), &reply) != REDIS_OK || reply == nullptr) {
    if (context_->err == REDIS_ERR_IO) fail(errno);
    if (context_->err == REDIS_ERR_PROTOCOL) throw Error{"the server does not answer as Redis"};
    throw Error{printable(context_->errstr)};
  }
  return {static_cast<redisReply*>(reply), freeReplyObject};
}

Reply Connection::receive() {
  Reply reply = receive_any();
  if (reply->type != REDIS_REPLY_ERROR) return reply;
  const std::string text{text_of(*reply)};
  const bool is_secret = !password_.empty() && text.find(password_) != std::string::npos;
  throw Error{is_secret ? "the server refused a command" : "the server said " + to_text(text)};
}

bool Connection::is_stale() const {
  pollfd socket{context_->fd, POLLIN, 0};
  return ::poll(&socket, 1, 0) != 0;
}

const redisReply& expect(const redisReply& reply, int type) {
  if (reply.type != type) throw Error{"the server does not answer as Redis"};
  return reply;
}

}  // namespace pleach::detail::redis
