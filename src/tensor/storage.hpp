#pragma once

#include <pleach/tensor/tensor.hpp>

#include <atomic>
#include <memory>
#include <span>
#include <utility>

namespace pleach::tensor::detail {

/// The elements that tensors share. Only a program changes them, in buffers that nobody else holds.
struct Storage {
  /// New bytes, uninitialised. They start a cache line, so that no vector straddles two.
  explicit Storage(std::size_t count) {
    constexpr std::size_t line = 64;
    std::size_t room = count < line ? count : count + line - 1;
    own.reset(new std::byte[room]);
    void* start = own.get();
    if (count >= line) std::align(line, count, start, room);
    bytes = {static_cast<std::byte*>(start), count};
  }

  Storage(std::span<const std::byte> borrowed, std::shared_ptr<const void> lender)
      : owner{std::move(lender)} {
    point_at(borrowed);
  }

  void point_at(std::span<const std::byte> borrowed) {
    bytes = {const_cast<std::byte*>(borrowed.data()), borrowed.size()};
  }

  static const std::shared_ptr<Storage>& of(const Tensor& tensor) { return tensor.storage_; }

  static Tensor tensor(ElementType type, Shape shape, std::shared_ptr<Storage> storage) {
    return {type, std::move(shape), std::move(storage)};
  }

  std::unique_ptr<std::byte[]> own;  // NOLINT(modernize-avoid-c-arrays): a vector would zero them
  std::shared_ptr<const void> owner;
  std::span<std::byte> bytes;
  std::atomic<std::size_t> hash = 0;  // 0 until it is known
  bool is_reused = false;             // so no hash is kept
};

}  // namespace pleach::tensor::detail
