#include "persist/cache/redis.hpp"

#include "persist/cache/redis_tls.hpp"
#include "support/errors.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace pleach::detail::redis {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// After each partial write, hiredis moves all the rest of its buffer.
constexpr std::size_t piece_size = std::size_t{1} << 16U;

// hiredis and OpenSSL write without MSG_NOSIGNAL, and a server that hung up would kill the process.
#ifdef SO_NOSIGPIPE

// macOS has no `sigtimedwait`, but there `connect` turns the signal off for the socket.
struct [[maybe_unused]] NoSigpipe {};

#else

// While this lasts the thread blocks SIGPIPE, and at the end it discards any that it raised.
class NoSigpipe {
 public:
  NoSigpipe() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
    sigset_t pending;
    was_pending_ = ::sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;
  }
  NoSigpipe(const NoSigpipe&) = delete;
  NoSigpipe& operator=(const NoSigpipe&) = delete;
  ~NoSigpipe() {
    const timespec no_wait{};
    if (!was_pending_) ::sigtimedwait(&pipe_, nullptr, &no_wait);
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t pipe_, before_;
  bool was_pending_;
};

#endif

// Up to where it starts to give the password, which a server may do only in part.
std::string_view before_password(std::string_view text, std::string_view password) {
  return password.empty() ? text : text.substr(0, text.find(password.substr(0, 8)));
}

[[noreturn]] void refuse(std::string_view shown, std::string_view whole) {
  throw Error{"the server said " + to_text(std::string{shown} + (shown == whole ? "" : "..."))};
}

}  // namespace

Connection::Connection(const RedisUrl& url, milliseconds timeout)
    : uses_tls_{url.uses_tls()},
      password_{url.password},
      timeout_{std::clamp<milliseconds>(timeout, milliseconds{1}, std::chrono::days{1})} {
  support::located([] { return std::string{"cannot connect"}; }, [&] { connect(url); });
  if (!url.user.empty() || !url.password.empty()) log_in(url);
  if (url.database != 0) run({"SELECT", std::to_string(url.database)});
}

// The socket never blocks, so that all waiting is done in `wait`.
void Connection::connect(const RedisUrl& url) {
  context_.reset(redisConnectNonBlock(url.host.c_str(), url.port));
  if (!context_) throw std::bad_alloc{};
  if (context_->err != 0) throw Error{printable(context_->errstr)};
  ::fcntl(context_->fd, F_SETFD, FD_CLOEXEC);
#ifdef SO_NOSIGPIPE
  const int on = 1;
  ::setsockopt(context_->fd, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
  wait(POLLOUT);
  int error = 0;
  socklen_t size = sizeof error;
  ::getsockopt(context_->fd, SOL_SOCKET, SO_ERROR, &error, &size);
  if (error != 0) throw Error{std::generic_category().message(error)};
  if (!uses_tls_) return;
  const NoSigpipe guard;
  secure(*context_, url.host, [&](short events) { wait(events); });
}

void Connection::log_in(const RedisUrl& url) {
  send(url.user.empty() ? Command{"AUTH", password_} : Command{"AUTH", url.user, password_});
  const Reply reply = receive_any();
  if (reply->type == REDIS_REPLY_ERROR) {
    // A server that does not know the command quotes it, cut short and with some bytes changed.
    const std::string_view text = text_of(*reply);
    refuse(before_password(text.substr(0, text.find_first_of("'\"`")), password_), text);
  }
  expect(*reply, REDIS_REPLY_STATUS);
}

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
  const NoSigpipe guard;
  for (std::string_view rest{bytes, static_cast<std::size_t>(size)}; !rest.empty();) {
    const std::string_view piece = rest.substr(0, piece_size);
    rest.remove_prefix(piece.size());
    if (redisAppendFormattedCommand(context_.get(), piece.data(), piece.size()) != REDIS_OK) {
      throw std::bad_alloc{};
    }
    for (int is_done = 0;; wait(POLLOUT)) {
      if (redisBufferWrite(context_.get(), &is_done) != REDIS_OK) {
        context_->err = 0;  // The server has hung up, and `receive` will find out if it said why.
        return;
      }
      if (is_done != 0) break;
    }
  }
}

Reply Connection::receive_any() {
  const NoSigpipe guard;  // TLS may write in order to read.
  void* reply = nullptr;
  while (redisGetReplyFromReader(context_.get(), &reply) == REDIS_OK) {
    if (reply != nullptr) return {static_cast<redisReply*>(reply), freeReplyObject};
    wait(POLLIN);
    if (redisBufferRead(context_.get()) != REDIS_OK) {
      throw Lost{printable(uses_tls_ ? tls_reason(context_->errstr) : context_->errstr)};
    }
  }
  if (context_->err == REDIS_ERR_OOM) throw std::bad_alloc{};
  throw Error{"the server does not answer as Redis"};
}

Reply Connection::receive() {
  Reply reply = receive_any();
  if (reply->type != REDIS_REPLY_ERROR) return reply;
  refuse(before_password(text_of(*reply), password_), text_of(*reply));
}

// A socket's own timeout would start again after every signal.
void Connection::wait(short events) const {
  const Clock::time_point deadline = Clock::now() + timeout_;
  for (milliseconds left = timeout_; left.count() > 0;
       left = std::chrono::ceil<milliseconds>(deadline - Clock::now())) {
    pollfd socket{context_->fd, events, 0};
    const int ready = ::poll(&socket, 1, static_cast<int>(left.count()));
    if (ready > 0) return;
    if (ready < 0 && errno != EINTR) throw Error{std::generic_category().message(errno)};
  }
  throw Lost{"the server did not answer in time"};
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
