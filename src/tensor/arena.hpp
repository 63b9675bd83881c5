#pragma once

#include "tensor/storage.hpp"

#include <cstddef>
#include <memory>

namespace pleach::tensor::detail {

/// Memory for the results of one engine.
///
/// An engine keeps what it computes, so most results go to memory that was never touched, and
/// faulting that in 4 KiB at a time takes longer than the kernels do. An arena puts results side by
/// side in huge pages, and reuses the room of those that are dropped. They may outlive it, and
/// then only their own pages stay mapped. Linux frees the rest of such a huge page once memory runs
/// short; splitting it sooner would slow the next arena.
class Arena {
 public:
  Arena();
  Arena(Arena&&) noexcept = default;
  Arena& operator=(Arena&& other) noexcept;
  ~Arena();

  /// Uninitialised bytes, which any thread may let go of. Throws `std::bad_alloc`.
  std::shared_ptr<Storage> allocate(std::size_t bytes) const;

 private:
  class Pages;

  std::shared_ptr<Pages> pages_;
};

}  // namespace pleach::tensor::detail
