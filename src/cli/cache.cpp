#include <pleach/persist/store.hpp>

#include "cli/commands.hpp"

#include <iostream>

namespace pleach::cli {

int cache_stats(const std::string& store) {
  const StoreUsage usage = open_store(store)->usage();
  std::cout << "entries: " << usage.entries << "\nbytes: " << usage.bytes << '\n';
  return exit_success;
}

int cache_clear(const std::string& store) {
  open_store(store)->clear();
  return exit_success;
}

}  // namespace pleach::cli
