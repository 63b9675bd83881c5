// Memory for the pages of a large graph, which would otherwise spend two fifths of its first
// evaluation on faults of 4 KiB each. The first few megabytes come from the heap. The rest is cut
// from *slabs* of one huge page, each of which is unmapped once it holds no page.
#pragma once

#include <pleach/detail/switch_stack.hpp>

#include <sys/mman.h>

#include <cstdint>
#include <new>
#include <utility>

namespace pleach::detail {

// Its pages are all of one size, and must be given back before it ends.
class PageSupply {
 public:
  PageSupply(std::size_t bytes, std::size_t alignment)
      : alignment_{alignment > sizeof(Prefix) ? alignment : sizeof(Prefix)},
        stride_{(bytes + 2 * alignment_ - 1) / alignment_ * alignment_} {}

  void* take() {
    if (open_ == nullptr && !wants_slab()) {
      void* const block = ::operator new (stride_, std::align_val_t{alignment_});
      heap_bytes_ += stride_;
      return page_in(block, nullptr);
    }
    if (open_ == nullptr) {
      open_ = new (map_slab()) Slab{};
    }
    Slab& slab = *open_;
    // With none free, all that have been cut are in use. The first stride holds the `Slab`.
    void* const block = slab.free != nullptr
                            ? std::exchange(slab.free, slab.free->next_free)
                            : static_cast<void*>(bytes_of(&slab) + (slab.used + 1) * stride_);
    open_ = ++slab.used == capacity() ? slab.next : &slab;
    return page_in(block, &slab);
  }

  void give_back(void* page) noexcept {
    Prefix* const prefix = std::launder(reinterpret_cast<Prefix*>(bytes_of(page) - alignment_));
    Slab* const slab = prefix->slab;
    if (slab == nullptr) {
      heap_bytes_ -= stride_;
      return ::operator delete (prefix, std::align_val_t{alignment_});
    }
    prefix->next_free = std::exchange(slab->free, prefix);
    if (slab->used-- == capacity()) {
      slab->next = std::exchange(open_, slab);
    }
    if (slab->used == 0) {
      Slab** link = &open_;
      while (*link != slab) {
        link = &(*link)->next;
      }
      *link = slab->next;
      munmap(slab, slab_bytes);
    }
  }

 private:
  static constexpr std::size_t slab_bytes = std::size_t{2} << 20U;

  struct Slab;
  struct Prefix {  // of each page
    Slab* slab;    // null on the heap
    Prefix* next_free;
  };
  struct Slab {
    Slab* next = nullptr;  // among those that have room
    Prefix* free = nullptr;
    std::size_t used = 0;
  };

  static std::byte* bytes_of(void* memory) { return static_cast<std::byte*>(memory); }
  std::size_t capacity() const { return slab_bytes / stride_ - 1; }

  void* page_in(void* block, Slab* slab) const {
    return bytes_of(new (block) Prefix{slab, nullptr}) + alignment_;
  }

  // AddressSanitizer checks only the heap, and looks for pointers only there.
  bool wants_slab() const {
#if defined(MADV_HUGEPAGE) && !defined(PLEACH_DETAIL_ASAN)
    return heap_bytes_ >= 2 * slab_bytes && stride_ <= slab_bytes / 16;
#else
    return false;
#endif
  }

  // A huge page starts at a multiple of its size.
  static void* map_slab() {
    void* const all =
        mmap(nullptr, 2 * slab_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED) {
      throw std::bad_alloc{};
    }
    const std::size_t before = slab_bytes - reinterpret_cast<std::uintptr_t>(all) % slab_bytes;
    std::byte* const slab = bytes_of(all) + before;
    munmap(all, before);
    munmap(slab + slab_bytes, slab_bytes - before);  // If that is nothing, it does nothing.
#if defined(MADV_HUGEPAGE)
    madvise(slab, slab_bytes, MADV_HUGEPAGE);  // If it is refused, small pages serve.
#endif
    return slab;
  }

  std::size_t alignment_, stride_;
  std::size_t heap_bytes_ = 0;
  Slab* open_ = nullptr;  // the first that has room
};

}  // namespace pleach::detail
