// Where nodes live: pages of equal slots, one node type a page. An id is a page's number and a slot
// in it.
//
// Each thread has a lane of its own, with a list of free slots for each type, so taking a slot
// needs no lock. The mutex guards the kinds, their spare slots, and writes to the page directory.
// That directory is read without it: a larger copy is published with release, and the old ones are
// kept.
#pragma once

#include <pleach/detail/mix.hpp>
#include <pleach/detail/this_thread.hpp>
#include <pleach/node/detail/store/node.hpp>
#include <pleach/reflect/error.hpp>

#include <algorithm>
#include <bit>
#include <forward_list>
#include <mutex>

namespace pleach::detail {

// Something derived from a node and cached on it; see notes.hpp. It is followed by its data, which
// needs no destructor.
struct Note {
  Note* next;
  int topic;
};

// The address of a node's first note, with flags in its two low bits.
using NoteList = std::atomic<std::uintptr_t>;
inline constexpr std::uintptr_t note_flags = 3;
inline Note* first_note(std::uintptr_t list) { return reinterpret_cast<Note*>(list & ~note_flags); }

// The data of a note that leads to another node; see links.hpp.
struct NodeLink {
  mutable Node* to;  // null once that has been freed

  Node* load() const { return __atomic_load_n(&to, __ATOMIC_ACQUIRE); }
  void store(Node* node) const { __atomic_store_n(&to, node, __ATOMIC_RELEASE); }
};
inline constexpr int link_topic = -1;

class Arena {
 public:
  // A thread's supply of slots for one type.
  struct Pool {
    const NodeType* type = nullptr;
    Kind* kind = nullptr;
    Id free = 0;
  };

  struct alignas(64) Lane {
    std::uintptr_t owner;
    Lane* next = nullptr;
    std::vector<Pool> pools = std::vector<Pool>(8);  // open addressing, by the type's address
    std::size_t pools_used = 0;
    // A new thread may inherit the id, and so the lane, of one that has ended. Storing this with
    // release after each change orders the two.
    std::atomic<std::size_t> made = 0;
    std::atomic<bool> busy = false;  // see gate.hpp
  };

  explicit Arena(Store& store) : store_{&store} {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  ~Arena() {
    for_each_page([](Page& page) { release(page); });
    for_each_lane([](Lane& lane) { delete &lane; });
    for (const Page* const directory : directories_) {
      delete[] directory;
    }
  }

  Node& operator[](Id id) const {
    return pages_.load(std::memory_order_acquire)[id / page_slots][id % page_slots];
  }

  // The head of a node's list of notes. Only pages that have any pay for them; for a node in
  // another, this is null.
  NoteList* find_notes(const Node& node) const {
    Page& page = pages_.load(std::memory_order_acquire)[node.id / page_slots];
    auto* const heads = __atomic_load_n(&page.notes, __ATOMIC_ACQUIRE);
    return heads != nullptr ? heads + node.id % page_slots : nullptr;
  }

  NoteList& notes(const Node& node) {
    if (NoteList* const head = find_notes(node)) {
      return *head;
    }
    const std::lock_guard lock{mutex_};
    Page& page = pages_.load()[node.id / page_slots];
    if (page.notes == nullptr) {
      auto* const heads = new NoteList[page.count]{};
      __atomic_store_n(&page.notes, heads, __ATOMIC_RELEASE);
    }
    return page.notes[node.id % page_slots];
  }

  void drop_notes(const Node& node) const noexcept {
    if (NoteList* const head = find_notes(node)) {
      for (Note* note = first_note(head->load(std::memory_order_acquire)); note != nullptr;) {
        ::operator delete(std::exchange(note, note->next));
      }
      head->store(0, std::memory_order_relaxed);
    }
  }

  // Until this is called, a sweep does not look for links.
  void expect_links() {
    if (!has_links_.load()) {
      has_links_.store(true);
    }
  }

  Lane& lane() {
    const std::uintptr_t self = this_thread();
    std::atomic<Lane*>& bucket = lanes_[self * golden >> 59U];
    for (Lane* lane = bucket.load(std::memory_order_acquire); lane != nullptr; lane = lane->next) {
      if (lane->owner == self) {
        static_cast<void>(lane->made.load(std::memory_order_acquire));
        return *lane;
      }
    }
    return add_lane(bucket, self);
  }

  Pool& pool(Lane& lane, const NodeType& type) {
    Pool& pool = find_pool(lane.pools, type);
    return pool.type != nullptr ? pool : add_pool(lane, type);
  }

  Node& take(Lane& lane, Pool& pool) {
    if (pool.free == 0) {
      pool.free = refill(*pool.kind);
    }
    Node& node = (*this)[pool.free];
    pool.free = node.next;
    add_made(lane, 1);
    return node;
  }

  // Undoes `take`.
  static void give_back(Lane& lane, const NodeType& type, Node& node) noexcept {
    node.kind = nullptr;
    node.next = std::exchange(find_pool(lane.pools, type).free, node.id);
    add_made(lane, std::size_t{0} - 1);
  }

  std::size_t size() const {
    const std::lock_guard lock{mutex_};
    std::size_t size = survivors_;
    for_each_lane([&](const Lane& lane) { size += lane.made.load(); });
    return size;
  }

  template <class Visit>
  void for_each_lane(Visit&& visit) const {
    for (const std::atomic<Lane*>& bucket : lanes_) {
      for (Lane* lane = bucket.load(); lane != nullptr;) {
        visit(*std::exchange(lane, lane->next));
      }
    }
  }

  template <class Visit>
  void for_each_kind(Visit&& visit) const {
    const std::lock_guard lock{mutex_};
    for (const Kind& kind : kinds_) {
      visit(kind);
    }
  }

  // Visits every slot that holds a node. No thread may be making nodes.
  template <class Visit>
  void for_each_node(Visit&& visit) {
    for_each_page([&](const Page& page) {
      for (Id slot = 0; slot != page.count; ++slot) {
        if (page[slot].kind != nullptr) {
          visit(page[slot]);
        }
      }
    });
  }

  // Frees empty pages, and lists the free slots of the rest. No thread may be making nodes.
  void sweep() noexcept {
    const std::lock_guard lock{mutex_};
    if (has_links_.load()) {
      for_each_node([&](const Node& node) { break_dead_links(node); });
    }
    for_each_lane([](Lane& lane) {
      for (Pool& pool : lane.pools) {
        pool.free = 0;
      }
      lane.made.store(0, std::memory_order_release);
    });
    for (Kind& kind : kinds_) {
      kind.spare = 0;
    }
    survivors_ = 0;
    for_each_page([&](Page& page) {
      Id free = page.kind->spare;
      Id live = 0;
      for (Id slot = page.count; slot-- != 0;) {
        if (page[slot].kind != nullptr) {
          ++live;
        } else {
          page[slot].next = std::exchange(free, page[slot].id);
        }
      }
      survivors_ += live;
      if (live == 0) {
        release(page);
      } else {
        page.kind->spare = free;
      }
    });
    first_vacant_ = 1;
  }

 private:
  static constexpr Id page_slots = 256;
  static constexpr std::size_t page_bytes = std::size_t{64} << 10U;  // unless one node needs more
  static constexpr Id max_pages = (Id{1} << 31U) / page_slots;
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

  struct Page {
    std::byte* memory = nullptr;
    Kind* kind = nullptr;
    std::uint32_t stride = 0;
    Id count = 0;
    NoteList* notes = nullptr;  // Read without the mutex. libc++ 14 has no `std::atomic_ref`.

    Node& operator[](Id slot) const {
      return *std::launder(reinterpret_cast<Node*>(memory + std::size_t{slot} * stride));
    }
  };

  static std::align_val_t alignment(const Kind& kind) {
    return std::align_val_t{std::max(kind.type->alignment, alignof(Node))};
  }

  static void release(Page& page) noexcept {
    ::operator delete(page.memory, alignment(*page.kind));
    delete[] page.notes;
    page = {};
  }

  void break_dead_links(const Node& node) const noexcept {
    const NoteList* const head = find_notes(node);
    const Note* note =
        head != nullptr ? first_note(head->load(std::memory_order_acquire)) : nullptr;
    for (; note != nullptr; note = note->next) {
      if (note->topic == link_topic) {
        const NodeLink& link = *std::launder(reinterpret_cast<const NodeLink*>(note + 1));
        if (const Node* const to = link.load(); to != nullptr && to->kind == nullptr) {
          link.store(nullptr);
        }
      }
    }
  }

  static void add_made(Lane& lane, std::size_t count) noexcept {
    lane.made.store(lane.made.load(std::memory_order_relaxed) + count, std::memory_order_release);
  }

  static Pool& find_pool(std::vector<Pool>& pools, const NodeType& type) noexcept {
    for (std::size_t at = reinterpret_cast<std::uintptr_t>(&type) * golden >> 32U;; ++at) {
      Pool& pool = pools[at & (pools.size() - 1)];
      if (pool.type == &type || pool.type == nullptr) {
        return pool;
      }
    }
  }

  template <class Visit>
  void for_each_page(Visit&& visit) {
    for (Id index = 0; index != page_count_; ++index) {
      if (Page& page = pages_.load()[index]; page.memory != nullptr) {
        visit(page);
      }
    }
  }

  [[gnu::noinline]] Lane& add_lane(std::atomic<Lane*>& bucket, std::uintptr_t owner) {
    const std::lock_guard lock{mutex_};
    Lane* const lane = new Lane{owner, bucket.load()};
    bucket.store(lane);
    return *lane;
  }

  [[gnu::noinline]] Pool& add_pool(Lane& lane, const NodeType& type) {
    Kind& kind = kind_of(type);
    if (2 * (lane.pools_used + 1) > lane.pools.size()) {
      std::vector<Pool> larger(2 * lane.pools.size());
      for (const Pool& pool : lane.pools) {
        if (pool.type != nullptr) {
          find_pool(larger, *pool.type) = pool;
        }
      }
      lane.pools = std::move(larger);
    }
    Pool& pool = find_pool(lane.pools, type) = {&type, &kind};
    ++lane.pools_used;
    add_made(lane, 0);
    return pool;
  }

  Kind& kind_of(const NodeType& type) {
    const TypeId& id = type.id();
    const std::lock_guard lock{mutex_};
    for (Kind& kind : kinds_) {
      if (kind.id == id) {
        return kind;
      }
    }
    std::string name = qualified_name(id.info());
    const std::uint64_t name_hash = id.hash() & ~trait::all;
    return kinds_.emplace_front(Kind{id, &type, type.form, store_,
                                     round_up(sizeof(Node), type.alignment), name_hash,
                                     std::move(name)});
  }

  // A list of up to a page's worth of free slots.
  [[gnu::noinline]] Id refill(Kind& kind) {
    std::unique_lock lock{mutex_};
    if (kind.spare == 0) {
      lock.unlock();
      return add_page(kind);
    }
    Node* last = &(*this)[kind.spare];
    for (Id taken = 1; taken != page_slots && last->next != 0; ++taken) {
      last = &(*this)[last->next];
    }
    return std::exchange(kind.spare, std::exchange(last->next, 0));
  }

  // Fresh memory is slow to get and to touch, so other threads do not wait for that.
  Id add_page(Kind& kind) {
    const auto stride = static_cast<std::uint32_t>(
        round_up(kind.offset + kind.type->form->size, static_cast<std::size_t>(alignment(kind))));
    const auto count = static_cast<Id>(std::clamp<std::size_t>(page_bytes / stride, 1, page_slots));
    void* const memory = ::operator new (std::size_t{stride} * count, alignment(kind));
    Page page{static_cast<std::byte*>(memory), &kind, stride, count};
    Id first = 0;
    try {
      const std::lock_guard lock{mutex_};
      vacant_page() = page;
      first = first_vacant_ * page_slots;
    } catch (...) {
      release(page);
      throw;
    }
    for (Id slot = 0; slot != count; ++slot) {
      new (page.memory + std::size_t{slot} * stride)
          Node{.id = first + slot, .next = slot + 1 == count ? 0 : first + slot + 1};
    }
    return first;
  }

  // Leaves its number in `first_vacant_`. Page 0 is never used, so that id 0 can mean none.
  Page& vacant_page() {
    while (first_vacant_ < page_count_ && pages_.load()[first_vacant_].memory != nullptr) {
      ++first_vacant_;
    }
    if (first_vacant_ == max_pages) {
      throw LimitError{"a factory holds at most 2^31 nodes; call collect(), or use several"};
    }
    if (first_vacant_ >= page_count_) {
      const Id count = page_count_ != 0 ? 2 * page_count_ : 16;
      Page* const larger = directories_[std::countr_zero(count)] = new Page[count];
      for (Id index = 0; index != page_count_; ++index) {
        larger[index] = pages_.load()[index];
      }
      pages_.store(larger);
      page_count_ = count;
    }
    return pages_.load()[first_vacant_];
  }

  std::atomic<Page*> pages_ = nullptr;
  std::array<std::atomic<Lane*>, 32> lanes_{};
  std::atomic<bool> has_links_ = false;

  mutable std::mutex mutex_;
  Store* store_;
  std::forward_list<Kind> kinds_;
  Page* directories_[std::bit_width(max_pages)] = {};  // owned; by the logarithm of their size
  Id page_count_ = 0;                                  // in the newest
  Id first_vacant_ = 1;
  std::size_t survivors_ = 0;  // of the last sweep
};

}  // namespace pleach::detail
