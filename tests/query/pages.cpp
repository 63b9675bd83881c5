// The memory under an engine's cells and edges.
#include <pleach/query/detail/graph/page_supply.hpp>

#include "support/catch.hpp"

#include <algorithm>
#include <random>
#include <vector>

namespace {

#if defined(MADV_HUGEPAGE) && !defined(PLEACH_DETAIL_ASAN)
constexpr bool has_slabs = true;
#else
constexpr bool has_slabs = false;
#endif

bool is_mapped(void* address) {
  auto* const byte = static_cast<std::byte*>(address);
  return msync(byte - reinterpret_cast<std::uintptr_t>(byte) % 65536, 1, MS_ASYNC) == 0;
}

TEST_CASE("pages are aligned and apart, however they are taken and given back") {
  for (const auto& [bytes, alignment] :
       {std::pair<std::size_t, std::size_t>{10'240, 4}, {65'536, 256}, {200'000, 8}}) {
    pleach::detail::PageSupply supply{bytes, alignment};
    std::mt19937 random{1};
    std::vector<std::byte*> held;
    for (const std::size_t megabytes : {12, 1, 9, 6, 14, 0}) {
      const std::size_t wanted = (megabytes << 20U) / bytes;
      std::shuffle(held.begin(), held.end(), random);
      for (; held.size() > wanted; held.pop_back()) {
        supply.give_back(held.back());
      }
      while (held.size() < wanted) {
        held.push_back(static_cast<std::byte*>(supply.take()));
        REQUIRE(reinterpret_cast<std::uintptr_t>(held.back()) % alignment == 0);
        held.back()[0] = held.back()[bytes - 1] = std::byte{0xff};
      }
      std::sort(held.begin(), held.end(), std::less{});
      const auto overlap = [size = bytes](auto* a, auto* b) { return std::less{}(b, a + size); };
      CHECK(std::adjacent_find(held.begin(), held.end(), overlap) == held.end());
    }
  }
}

TEST_CASE("the room in a huge page is used again, and it is unmapped with its last page") {
  pleach::detail::PageSupply supply{4096, 8};
  std::vector<void*> held(2000);
  std::generate(held.begin(), held.end(), [&] { return supply.take(); });
  supply.give_back(held[1200]);
  void* const again = supply.take();
  CHECK((!has_slabs || again == held[1200]));
  held[1200] = again;

  void* const last = held.back();
  held.pop_back();
  for (void* const page : held) {
    supply.give_back(page);
  }
  CHECK((!has_slabs || (is_mapped(last) && !is_mapped(again))));
  supply.give_back(last);
  CHECK((!has_slabs || !is_mapped(last)));
}

}  // namespace
