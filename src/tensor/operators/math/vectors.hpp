#pragma once

#include <cstdint>
#include <cstring>

// A loop is written once, over vectors of any width, and compiled for each instruction set.
//
// Only the code that is inlined into `with_vectors` gets the wider instructions, so all that the
// loop calls is `always_inline`. Vectors go by reference, because how one is passed by value
// depends on the instruction set.

namespace pleach::tensor::operators {

/// Each has all the instructions of those before it.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// The widest that this processor has.
inline InstructionSet widest_instructions() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return __builtin_cpu_supports("avx512f") ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

/// No vector holds more `T`s than this, which is also a cache line of them.
template <class T>
inline constexpr std::int64_t most_lanes = 64 / sizeof(T);

/// Vectors of `Bytes` bytes of `T`s. Addresses need not be aligned.
template <class T, int Bytes>
struct Vectors {
  using Element = T;
  using Vector [[gnu::vector_size(Bytes)]] = T;

  static constexpr int bytes = Bytes;
  static constexpr std::int64_t lanes = Bytes / sizeof(T);

  [[gnu::always_inline]] static void load(Vector& to, const T* from) {
    std::memcpy(&to, from, Bytes);
  }

  [[gnu::always_inline]] static void store(T* to, const Vector& from) {
    std::memcpy(to, &from, Bytes);
  }

  /// Copies part of a vector: with a mask, where the instruction set has them.
  [[gnu::always_inline]] static void copy_first(const T* __restrict from, int count,
                                                T* __restrict to) {
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; ++lane) {
      if (lane < count) to[lane] = from[lane];
    }
  }

  // g++ makes one instruction of this, but would convert a scalar one lane at a time.
  [[gnu::always_inline]] static void fill(Vector& to, T value) {
    T all[lanes];
    for (T& each : all) each = value;
    load(to, all);
  }
};

/// How many `T`s a vector of an instruction set holds.
template <class T>
constexpr std::int64_t lanes_of(InstructionSet set) {
  return (16 << static_cast<int>(set)) / static_cast<std::int64_t>(sizeof(T));
}

#ifdef __x86_64__
template <class T, class Loop>
[[gnu::target("avx2,fma")]] void with_avx2(const Loop& loop) {
  loop.template run<Vectors<T, 32>>();
}

template <class T, class Loop>
[[gnu::target("avx512f,fma")]] void with_avx512(const Loop& loop) {
  loop.template run<Vectors<T, 64>>();
}
#endif

/// Calls `loop.run<V>()`, where `V` is the `Vectors` of a set that this processor has.
template <class T, class Loop>
void with_vectors([[maybe_unused]] InstructionSet set, const Loop& loop) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) return with_avx512<T>(loop);
  if (set == InstructionSet::avx2) return with_avx2<T>(loop);
#endif
  loop.template run<Vectors<T, 16>>();
}

}  // namespace pleach::tensor::operators
