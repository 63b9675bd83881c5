// Queries with copies of their keys, which an error shares with its own copies. An engine may drop
// its cells, or end, while the error lasts.
#pragma once

#include <pleach/query/detail/cell.hpp>

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include <atomic>
#include <new>

namespace pleach::detail {

class CallCopies {
 public:
  struct Copy {
    const CellType* type;
    void* room = nullptr;
    Cell* cell = nullptr;  // in the room
  };

  explicit CallCopies(std::size_t capacity) : copies_{new Copy[capacity]} {}
  CallCopies(const CallCopies&) = delete;
  CallCopies& operator=(const CallCopies&) = delete;

  ~CallCopies() {
    for (const Copy& copy : *this) {
      if (copy.cell != nullptr) {
        copy.type->destroy(*copy.cell);
      }
      ::operator delete (copy.room, std::align_val_t{copy.type->alignment});
    }
    delete[] copies_;
  }

  void add(const CellType& type, const Cell& cell) {
    Copy& copy = copies_[size_++] = {&type};
    copy.room = ::operator new (type.size, std::align_val_t{type.alignment});
    copy.cell = type.copy_keys(cell, copy.room);
  }

  const Copy* begin() const { return copies_; }
  const Copy* end() const { return copies_ + size_; }

 private:
  friend void intrusive_ptr_add_ref(CallCopies* shared) noexcept { ++shared->owners_; }

  // Once it is inlined, g++ takes two releases of one count for a use after free.
  [[gnu::noinline]] friend void intrusive_ptr_release(CallCopies* shared) noexcept {
    if (--shared->owners_ == 0) {
      delete shared;
    }
  }

  Copy* copies_;  // owned
  std::size_t size_ = 0;
  std::atomic<std::size_t> owners_ = 0;
};

}  // namespace pleach::detail
