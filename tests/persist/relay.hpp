#pragma once

#include "support/redis_server.hpp"

#include <netinet/tcp.h>
#include <poll.h>

#include <array>
#include <atomic>
#include <span>
#include <utility>

namespace pleach::test {

/// A network between clients and a loopback server, which can forget its connections.
class Relay {
 public:
  /// What a client meets when it next writes. Until then it sees nothing amiss.
  enum class Drop { reset, silence };

  /// Each round trip takes `delay` longer.
  explicit Relay(const std::string& server_port, std::chrono::microseconds delay = {})
      : server_port_{std::stoi(server_port)}, delay_{delay} {
    if (::listen(port_.socket(), 16) != 0) throw Error{"cannot listen"};
    thread_ = std::thread{[this] {
      while (!is_over_) step();
    }};
  }
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() {
    is_over_ = true;
    thread_.join();
    for (const pollfd& end : ends_) ::close(end.fd);
  }

  std::string url() const { return port_.url(); }
  std::size_t accepted() const { return accepted_; }

  /// How often a client has spoken after the server last did.
  std::size_t round_trips() const { return round_trips_; }

  /// Passes nothing on until it has accepted this many connections in all.
  void hold_until(std::size_t count) { awaited_ = count; }

  void drop(Drop how) {
    how_ = how;
    dropped_ = accepted();
  }

 private:
  void step() {
    pollfd door{port_.socket(), POLLIN, 0};
    if (::poll(&door, 1, accepted_ < awaited_ ? 1 : 0) > 0) accept();
    if (accepted_ < awaited_ || ::poll(ends_.data(), ends_.size(), 1) <= 0) return;
    for (std::size_t index = 0; index != ends_.size(); ++index) {
      if (ends_[index].revents == 0) continue;
      std::array<char, 1U << 16U> bytes;
      const ssize_t size = ::read(ends_[index].fd, bytes.data(), bytes.size());
      const bool is_dropped = index / 2 < dropped_;
      if (size <= 0 || (is_dropped && how_ == Drop::reset)) {
        ::close(std::exchange(ends_[index].fd, -1));
      } else if (!is_dropped) {
        if (const bool is_request = index % 2 == 0;
            !std::exchange(is_asking_, is_request) && is_request) {
          ++round_trips_;
          std::this_thread::sleep_for(delay_);
        }
        ::send(ends_[index ^ 1U].fd, bytes.data(), static_cast<std::size_t>(size), MSG_NOSIGNAL);
      }
    }
  }

  void accept() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(static_cast<std::uint16_t>(server_port_));
    const int server = ::socket(AF_INET, SOCK_STREAM, 0);
    if (::connect(server, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) std::abort();
    ends_.push_back({::accept(port_.socket(), nullptr, nullptr), POLLIN, 0});
    ends_.push_back({server, POLLIN, 0});
    const int yes = 1;
    for (const pollfd& end : std::span{ends_}.last(2))
      ::setsockopt(end.fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    ++accepted_;
  }

  Port port_;
  int server_port_;
  std::chrono::microseconds delay_;
  bool is_asking_ = false;
  std::vector<pollfd> ends_;  // each client's, and then its server's
  std::atomic<std::size_t> accepted_ = 0, awaited_ = 0, dropped_ = 0, round_trips_ = 0;
  std::atomic<Drop> how_ = Drop::reset;
  std::atomic<bool> is_over_ = false;
  std::thread thread_;
};

}  // namespace pleach::test
