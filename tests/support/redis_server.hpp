#pragma once

#include "support/scratch.hpp"

#include <arpa/inet.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <vector>

namespace pleach::test {

/// A free loopback port, held for as long as this lasts. It refuses connections unless the caller
/// listens on `socket()`.
class Port {
 public:
  Port() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    // With this, a server can bind the port as well, while the system offers it to no one else.
    const int yes = 1;
    if (::setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        ::bind(socket_, generic, size) != 0 || ::getsockname(socket_, generic, &size) != 0) {
      throw Error{"cannot find a free port"};
    }
    number_ = std::to_string(ntohs(address.sin_port));
  }
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port() { ::close(socket_); }

  int socket() const { return socket_; }
  const std::string& number() const { return number_; }

  /// `password` goes in as it is, so encode it first.
  std::string url(const std::string& password = "") const {
    return "redis://" + (password.empty() ? "" : ':' + password + '@') + "127.0.0.1:" + number_;
  }

 private:
  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string number_;
};

/// An empty `redis-server` that runs for as long as this lasts.
class RedisServer {
 public:
  /// `options` are further arguments, such as `{"--requirepass", "secret"}`.
  explicit RedisServer(std::vector<std::string> options = {}) : options_{std::move(options)} {
    start();
  }
  RedisServer(const RedisServer&) = delete;
  RedisServer& operator=(const RedisServer&) = delete;
  ~RedisServer() { stop(); }

  std::string url(const std::string& password = "") const { return port_.url(password); }
  const std::string& port() const { return port_.number(); }

  /// Starts it again after `stop`, empty and on the same port.
  void start() {
    std::vector<std::string> words{"redis-server", "--bind", "127.0.0.1", "--port", port_.number()};
    words.insert(words.end(), {"--save", "", "--dir", folder_ / ""});
    words.insert(words.end(), {"--logfile", folder_.write("log", "")});
    words.insert(words.end(), options_.begin(), options_.end());
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    process_ = ::fork();
    if (process_ == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // A test that crashes leaves no server behind.
      ::execvp(arguments[0], arguments.data());
      ::_exit(127);
    }
    while (folder_.read("log").find("eady to accept connections") == std::string::npos) {
      if (process_ < 0 || ::waitpid(process_, nullptr, WNOHANG) != 0) {
        process_ = 0;
        throw Error{"redis-server did not start: " + folder_.read("log")};
      }
      std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
  }

  void stop() {
    if (process_ == 0) return;
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
    process_ = 0;
  }

  /// What `redis-cli` prints for `command`, which is read by a shell.
  std::string ask(const std::string& command) const {
    const std::string line =
        "redis-cli -h 127.0.0.1 -p " + port_.number() + ' ' + command + " >'" + folder_ / "out'";
    if (std::system(line.c_str()) != 0) throw Error{"this failed: " + line};
    return folder_.read("out");
  }

 private:
  std::vector<std::string> options_;
  Scratch folder_;
  Port port_;
  pid_t process_ = 0;
};

}  // namespace pleach::test
