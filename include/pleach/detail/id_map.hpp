// A map from 32-bit keys to ids, which is an array as far as the keys are dense enough to pay for
// one, and a hash table beyond. A key below the array's size is never in the table.
// Threads may `find` while one does an `insert`.
#pragma once

#include <pleach/detail/id_table.hpp>

#include <bit>

namespace pleach::detail {

class IdMap {
 public:
  std::size_t size() const { return size_; }

  Id find(std::uint32_t key) const {
    return key < direct_.size() ? __atomic_load_n(&direct_[key], __ATOMIC_ACQUIRE)
                                : find_sparse(key);
  }

  // Whether `make_room` would change nothing.
  bool has_room(std::uint32_t key) const {
    return key < direct_.size() || (!pays_for(key) && sparse_.has_room());
  }

  // After this, one `insert` of `key` cannot fail.
  void make_room(std::uint32_t key) {
    if (key >= direct_.size()) {
      make_room_beyond(key);
    }
  }

  void insert(std::uint32_t key, Id id) noexcept {
    if (key < direct_.size()) {
      __atomic_store_n(&direct_[key], id, __ATOMIC_RELEASE);
    } else {
      insert_sparse(key, id);
    }
    ++size_;
  }

  void erase(std::uint32_t key, Id id) noexcept {
    if (key < direct_.size()) {
      direct_[key] = 0;
    } else {
      sparse_.erase(key * scramble, id);
    }
    --size_;
  }

  // An `id` of 0 erases. It can fail only for a key that is new, and has then changed nothing.
  void assign(std::uint32_t key, Id id) {
    if (const Id old = find(key); old != 0) {
      erase(key, old);
    } else if (id != 0) {
      make_room(key);
    }
    if (id != 0) {
      insert(key, id);
    }
  }

  template <class Drop>
  void erase_if(Drop&& drop) noexcept {
    sparse_.erase_if(drop);
    size_ = sparse_.size();
    for (Id& id : direct_) {
      id = id != 0 && !drop(id) ? id : 0;
      size_ += id != 0 ? 1 : 0;
    }
  }

  // Gives back memory if the map is mostly empty.
  void shrink() {
    sparse_.shrink();
    if (direct_.size() <= 32 * (size_ + 16)) {
      return;
    }
    IdMap smaller;
    smaller.sparse_ = sparse_;
    smaller.size_ = sparse_.size();
    for (std::uint32_t key = 0; key != direct_.size(); ++key) {
      if (direct_[key] != 0) {
        smaller.make_room(key);
        smaller.insert(key, direct_[key]);
      }
    }
    *this = std::move(smaller);
  }

 private:
  // A tag is its key times an odd number, so it identifies the key and can be turned back into it.
  static constexpr std::uint32_t scramble = 0x9e3779b1;
  static constexpr std::uint32_t unscramble = 0x0e8b2f51;
  static_assert(scramble * unscramble == 1);

  static std::uint32_t key_of(std::uint32_t tag) { return tag * unscramble; }

  bool pays_for(std::uint32_t key) const { return key < 4 * (size_ + 16); }

  // These stay out of line, so that their callers are small enough to be inlined.
  [[gnu::noinline]] Id find_sparse(std::uint32_t key) const {
    return sparse_.find(key * scramble, [](Id) { return true; });
  }

  [[gnu::noinline]] void insert_sparse(std::uint32_t key, Id id) noexcept {
    sparse_.insert(key * scramble, id);
  }

  [[gnu::noinline]] void make_room_beyond(std::uint32_t key) {
    if (pays_for(key)) {
      extend(std::bit_ceil(std::size_t{key} + 1));
    } else {
      sparse_.make_room();
    }
  }

  // If it throws, it has changed nothing.
  void extend(std::size_t size) {
    std::size_t staying = 0;
    sparse_.for_each([&](std::uint32_t tag, Id) { staying += key_of(tag) >= size ? 1U : 0U; });
    if (staying == sparse_.size()) {
      direct_.resize(size);
      return;
    }
    IdTable rest =
        sparse_.select([&](std::uint32_t tag, Id) { return key_of(tag) >= size; }, staying);
    direct_.resize(size);
    sparse_.for_each([&](std::uint32_t tag, Id id) {
      if (key_of(tag) < size) {
        direct_[key_of(tag)] = id;
      }
    });
    sparse_ = std::move(rest);
  }

  std::vector<Id> direct_;
  IdTable sparse_;
  std::size_t size_ = 0;
};

// A set of ids that costs what it holds, not the range that they come from.
class IdSet {
 public:
  // Whether `id` is new.
  bool insert(Id id) {
    Id word = word_of_.find(id / 64);
    if (word == 0) {
      word_of_.make_room(id / 64);
      words_.push_back(0);
      word = static_cast<Id>(words_.size());
      word_of_.insert(id / 64, word);
    }
    const std::uint64_t bit = std::uint64_t{1} << id % 64;
    return (std::exchange(words_[word - 1], words_[word - 1] | bit) & bit) == 0;
  }

 private:
  IdMap word_of_;
  std::vector<std::uint64_t> words_;
};

}  // namespace pleach::detail
