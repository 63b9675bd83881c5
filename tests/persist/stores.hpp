// What every store must do, and the processes that try it.
#pragma once

#include "persist/client.hpp"
#include "support/scratch.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace pleach::test {

using namespace std::chrono_literals;

// A forked process, which reports a text since it cannot assert.
class Child {
 public:
  explicit Child(const std::function<std::string()>& work) : process_{::fork()} {
    if (process_ < 0) throw Error{"cannot fork"};
    if (process_ != 0) return;
    std::ofstream out{folder_ / "report"};
    try {
      out << work();
    } catch (const std::exception& error) {
      out << error.what();
    }
    out.close();
    ::_exit(0);
  }

  void kill() const { ::kill(process_, SIGKILL); }

  std::string report() const {
    int status = 0;
    ::waitpid(process_, &status, 0);
    return status == 0 ? folder_.read("report") : "killed";
  }

 private:
  Scratch folder_;
  pid_t process_;
};

inline void check_contract(CacheStore& store) {
  CHECK_FALSE(store.get(key(1)));
  store.put(key(1), "first");
  store.put(key(1), artifact(1));
  store.put(key(2), {});
  CHECK(store.get(key(1)) == artifact(1));
  CHECK(store.get(key(2)) == "");
  CHECK(store.usage() == StoreUsage{2, 100});
  store.clear();
  CHECK_FALSE(store.get(key(1)));
  CHECK(store.usage() == StoreUsage{});
}

inline void check_eight_processes(const std::string& location) {
  std::vector<std::unique_ptr<Child>> children;
  const auto start = std::chrono::steady_clock::now() + 50ms;
  for (int index = 0; index != 8; ++index) {
    children.push_back(std::make_unique<Child>([&] {
      Client client{{open_store(location, {.timeout = 60s})}};
      std::this_thread::sleep_until(start);
      for (int step = 0; step != 80; ++step) client.hits((step + index / 2 * 10) % 40);
      return to_text(client.warnings.size()) + (client.warnings.empty() ? "" : client.warnings[0]);
    }));
  }
  for (const auto& child : children) CHECK(child->report() == "0");
  CHECK(open_store(location)->usage() == StoreUsage{40, 40 * entry_size});
}

}  // namespace pleach::test
