// Lets queries recurse deeper than a thread's stack allows. Nothing is known of the caller's stack,
// so only a little of it is used; after that, queries start on segments of our own. The lower part
// of a segment is never used to start a query: it is the room that each one can count on.
#pragma once

#include <pleach/detail/switch_stack.hpp>
#include <pleach/query/detail/graph/room.hpp>

#include <sys/mman.h>

#include <new>
#include <utility>

namespace pleach::detail {

class Stacks {
 public:
  ~Stacks() { keep(0); }

  // Call where the outermost `get` starts.
  void start() { limit_ = position() - borrowed_bytes; }

  // Or this, where even a little of the caller's stack may be too much.
  void start_on_segment() { limit_ = UINTPTR_MAX; }

  // Gives back the memory of a deep recursion.
  void finish() noexcept { keep(1); }

  bool has_room() const { return position() > limit_; }

  // The bytes that would be mapped with one more segment in use.
  std::size_t bytes_if_extended() const { return (in_use_ + 1) * segment_bytes; }

  // Runs `job`, which must not throw, on the next segment. Throws `bad_alloc` if there is none.
  template <class Function>
  void extend(Function job) {
    if (in_use_ == segments_.size()) {
      make_room(segments_);
      segments_.push_back(map_segment());
#if defined(MADV_HUGEPAGE)
      if (in_use_ != 0) {  // A recursion that has filled one will mostly wait for page faults.
        madvise(segments_.back(), segment_bytes, MADV_HUGEPAGE);
      }
#endif
    }
    auto* const bottom = static_cast<std::byte*>(segments_[in_use_++]);
    const std::uintptr_t outer =
        std::exchange(limit_, reinterpret_cast<std::uintptr_t>(bottom) + guard_bytes + room_bytes);
    call_on(
        {bottom + guard_bytes, segment_bytes - guard_bytes},
        [](void* erased) { (*static_cast<Function*>(erased))(); }, &job);
    limit_ = outer;
    --in_use_;
  }

 private:
  static constexpr std::size_t borrowed_bytes = std::size_t{48} << 10U;
  static constexpr std::size_t guard_bytes = std::size_t{64} << 10U;
  static constexpr std::size_t room_bytes = std::size_t{2} << 20U;
#if defined(PLEACH_DETAIL_TSAN)
  static constexpr std::size_t segment_bytes = std::size_t{3}
                                               << 20U;  // It counts frames to 65,000.
#else
  static constexpr std::size_t segment_bytes = std::size_t{16} << 20U;
#endif

  void keep(std::size_t count) noexcept {
    for (; segments_.size() > count; segments_.pop_back()) {
      munmap(segments_.back(), segment_bytes);
    }
  }

  static std::uintptr_t position() {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  static void* map_segment() {
    void* const memory = mmap(nullptr, segment_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
      throw std::bad_alloc{};
    }
    if (mprotect(memory, guard_bytes, PROT_NONE) != 0) {
      munmap(memory, segment_bytes);
      throw std::bad_alloc{};
    }
    return memory;
  }

  std::uintptr_t limit_ = 0;  // Stacks grow down, and no query starts below this.
  std::vector<void*> segments_;
  std::size_t in_use_ = 0;
};

}  // namespace pleach::detail
