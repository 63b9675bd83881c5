#include "tensor/arena.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <new>
#include <span>
#include <vector>

namespace pleach::tensor::detail {
namespace {

using Range = std::span<std::byte>;

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t least_mapping = 16 * huge_page;
constexpr std::size_t least_block = std::size_t{16} << 10U;

// Free room beyond these goes back to the system.
constexpr std::size_t most_free_bytes = 2 * least_mapping;
constexpr std::size_t most_free_ranges = 256;

// AddressSanitizer sees the ends of a block only if it comes from the heap.
#if defined(__SANITIZE_ADDRESS__)
constexpr bool sanitized = true;
#elif defined(__has_feature)
constexpr bool sanitized = __has_feature(address_sanitizer);
#else
constexpr bool sanitized = false;
#endif

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

std::byte* end_of(Range range) { return range.data() + range.size(); }

void unmap(Range range) {
  if (!range.empty()) ::munmap(range.data(), range.size());
}

Range map_huge_pages(std::size_t bytes) {
  const std::size_t size = round_up(bytes, huge_page);
  void* start =
      ::mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc{};
  const Range all{static_cast<std::byte*>(start), size + huge_page};
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::size_t before = round_up(address, huge_page) - address;
  unmap(all.first(before));
  unmap(all.subspan(before + size));
#ifdef MADV_HUGEPAGE
  ::madvise(all.data() + before, size, MADV_HUGEPAGE);  // If it is refused, small pages serve.
#endif
  return all.subspan(before, size);
}

}  // namespace

// Every range is whole pages, so each can be unmapped alone. The free ones are in order of address,
// and no two touch.
class Arena::Pages {
 public:
  Pages() { free_.reserve(most_free_ranges + 1); }

  // A huge page is not worth clearing for an engine that will never fill one.
  bool is_wanted_for(std::size_t bytes) {
    return !sanitized && bytes >= least_block && (asked_ += bytes) > huge_page / 2;
  }

  Range take(std::size_t bytes) {
    const std::size_t size = round_up(bytes, page_);
    const std::lock_guard lock{mutex_};
    auto best = free_.end();
    for (auto each = free_.begin(); each != free_.end(); ++each) {
      if (each->size() >= size && (best == free_.end() || each->size() < best->size())) best = each;
    }
    const Range whole =
        best == free_.end() ? map_huge_pages(std::max(size, least_mapping)) : remove(best);
    add(whole.subspan(size));
    return whole.first(size);
  }

  void give_back(Range range) {
    const std::lock_guard lock{mutex_};
    add(range);
  }

  void close() {
    const std::lock_guard lock{mutex_};
    closed_ = true;
    while (!free_.empty()) unmap(remove(free_.end() - 1));
  }

 private:
  Range remove(std::vector<Range>::iterator place) {
    const Range range = *place;
    free_.erase(place);
    free_bytes_ -= range.size();
    return range;
  }

  // It never allocates, since it runs in destructors.
  void add(Range range) {
    if (range.empty()) return;
    const auto next = [&] {
      return std::partition_point(free_.begin(), free_.end(),
                                  [&](Range each) { return each.data() < range.data(); });
    };
    if (const auto after = next(); after != free_.end() && after->data() == end_of(range)) {
      range = {range.data(), end_of(remove(after))};
    }
    if (const auto after = next(); after != free_.begin() && end_of(after[-1]) == range.data()) {
      range = {remove(after - 1).data(), end_of(range)};
    }
    if (closed_ || range.size() > most_free_bytes) return unmap(range);
    free_.insert(next(), range);
    free_bytes_ += range.size();
    // The smallest go, since the others can serve whatever they could.
    while (free_.size() > most_free_ranges || free_bytes_ > most_free_bytes) {
      unmap(remove(std::min_element(free_.begin(), free_.end(),
                                    [](Range a, Range b) { return a.size() < b.size(); })));
    }
  }

  const std::size_t page_ = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  std::atomic<std::size_t> asked_ = 0;
  std::mutex mutex_;
  std::vector<Range> free_;
  std::size_t free_bytes_ = 0;
  bool closed_ = false;
};

Arena::Arena() : pages_{std::make_shared<Pages>()} {}

Arena& Arena::operator=(Arena&& other) noexcept {
  pages_.swap(other.pages_);
  return *this;
}

Arena::~Arena() {
  if (pages_) pages_->close();
}

std::shared_ptr<Storage> Arena::allocate(std::size_t bytes) const {
  if (!pages_->is_wanted_for(bytes)) return std::make_shared<Storage>(bytes);
  const Range range = pages_->take(bytes);
  std::shared_ptr<const void> owner{
      range.data(), [pages = pages_, range](const void*) { pages->give_back(range); }};
  return std::make_shared<Storage>(range.first(bytes), std::move(owner));
}

}  // namespace pleach::tensor::detail
