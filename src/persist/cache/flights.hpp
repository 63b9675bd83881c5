#pragma once

#include <pleach/persist/digest.hpp>

#include <condition_variable>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

namespace pleach::detail {

/// Lets the threads that want one key at once share one piece of work.
///
/// A thread owns the flights that it started, and waits for at most one. No wait that would close
/// a cycle begins, so following owners and their waits always ends.
class Flights {
 public:
  /// Returns or throws what `work()` does, or what another thread's does for the same key.
  template <class Work>
  std::string share(const Digest& key, const Work& work) {
    std::unique_lock lock{mutex_};
    if (const auto found = flights_.find(key); found != flights_.end()) {
      return wait(lock, key, found->second);
    }
    const auto flight = std::make_shared<Flight>();
    flights_.emplace(key, flight);
    lock.unlock();

    std::string result;
    try {
      result = work();
      lock.lock();
      if (flight->is_awaited) flight->result = result;
    } catch (...) {
      if (!lock) lock.lock();
      flight->failure = std::current_exception();
      land(key, *flight);
      throw;
    }
    land(key, *flight);
    return result;
  }

 private:
  // Nothing in it changes once it has landed.
  struct Flight {
    std::thread::id owner = std::this_thread::get_id();
    bool is_awaited = false, has_landed = false;
    std::string result;
    std::exception_ptr failure;
    std::condition_variable landing;
  };

  void land(const Digest& key, Flight& flight) {
    flights_.erase(key);
    flight.has_landed = true;
    flight.landing.notify_all();
  }

  std::string wait(std::unique_lock<std::mutex>& lock, const Digest& key,
                   std::shared_ptr<Flight> flight) {
    if (needs_this_thread(flight.get())) {
      throw Error{"compiling the key " + key.hex() + " asks the cache for that same key"};
    }
    const auto waiting = waits_.emplace(std::this_thread::get_id(), flight.get()).first;
    flight->is_awaited = true;
    flight->landing.wait(lock, [&] { return flight->has_landed; });
    waits_.erase(waiting);
    lock.unlock();
    if (flight->failure) std::rethrow_exception(flight->failure);
    return flight->result;
  }

  bool needs_this_thread(const Flight* flight) const {
    while (!flight->has_landed) {
      if (flight->owner == std::this_thread::get_id()) return true;
      const auto next = waits_.find(flight->owner);
      if (next == waits_.end()) break;
      flight = next->second;
    }
    return false;
  }

  std::mutex mutex_;
  std::map<Digest, std::shared_ptr<Flight>> flights_;
  std::map<std::thread::id, const Flight*> waits_;
};

}  // namespace pleach::detail
