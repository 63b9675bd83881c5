// What one worker's running queries have emitted so far.
#pragma once

#include <pleach/query/detail/emitted.hpp>

namespace pleach::detail {

// Each `depth` is that of the top frame.
class Emissions {
 public:
  bool has(std::size_t depth) const { return last_ != nullptr && last_->depth == depth; }
  const Emitted* last() const { return last_; }

  // Takes over one that is new.
  void add(std::size_t depth, Emitted& added) noexcept {
    added.depth = depth;
    added.earlier = has(depth) ? last_ : nullptr;
    added.below = has(depth) ? last_->below : last_;
    last_ = &added;
  }

  void end(std::size_t depth) noexcept {
    if (has(depth)) [[unlikely]] {
      const Emitted* const ended = last_;
      last_ = ended->below;
      intrusive_ptr_release(ended);
    }
  }

 private:
  const Emitted* last_ = nullptr;
};

}  // namespace pleach::detail
