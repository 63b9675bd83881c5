// Calls a function on another stack, and tells the sanitizers. This is a call and a return, never a
// coroutine: the function must return, and must not throw.
#pragma once

#include <pleach/detail/config.hpp>

#include <cstddef>
#include <cstdint>

#if defined(__has_feature)
#define PLEACH_DETAIL_HAS_FEATURE(name) __has_feature(name)
#else
#define PLEACH_DETAIL_HAS_FEATURE(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || PLEACH_DETAIL_HAS_FEATURE(address_sanitizer)
#define PLEACH_DETAIL_ASAN
#include <sanitizer/asan_interface.h>
#endif
#if defined(__SANITIZE_THREAD__) || PLEACH_DETAIL_HAS_FEATURE(thread_sanitizer)
#define PLEACH_DETAIL_TSAN
#include <sanitizer/tsan_interface.h>
#endif
#if !(defined(__x86_64__) || defined(__aarch64__)) || defined(PLEACH_DETAIL_UCONTEXT)
#include <ucontext.h>
#endif

namespace pleach::detail {

using Job = void (*)(void*);

struct StackMemory {
  std::byte* bottom;
  std::size_t size;
};

#if defined(__x86_64__) && !defined(PLEACH_DETAIL_UCONTEXT)

// A few nanoseconds, so a wide loop that sits on the end of a segment loses nothing.
__attribute__((naked, noinline, no_instrument_function, no_stack_protector,
               no_sanitize_thread)) inline void
call_at(void* /*argument*/, Job /*job*/, std::byte* /*top*/) {
  // Bytes and DWARF's numbers, 6 for rbp and 7 for rsp, read the same under -masm=intel.
  asm(".byte 0x55\n"  // push rbp
      ".cfi_def_cfa_offset 16\n .cfi_offset 6, -16\n"
      ".byte 0x48, 0x89, 0xe5\n"  // mov rbp, rsp
      ".cfi_def_cfa_register 6\n"
      ".byte 0x48, 0x89, 0xd4\n"  // mov rsp, rdx
      ".byte 0xff, 0xd6\n"        // call rsi
      "leave\n .cfi_def_cfa 7, 8\n"
      "ret");
}

inline void raw_call_on(StackMemory stack, Job job, void* argument) {
  call_at(argument, job, stack.bottom + stack.size);
}

#elif defined(__aarch64__) && !defined(PLEACH_DETAIL_UCONTEXT)

// g++ has no `naked` here. But a frame whose size the compiler cannot know is addressed, and
// unwound, from the frame pointer alone, so the stack pointer is free to move. Unwind tables,
// landing pads and signed return addresses are then the compiler's own.
__attribute__((noinline, no_sanitize_address, no_sanitize_thread)) inline void raw_call_on(
    StackMemory stack, Job job, void* argument) {
  std::byte* const top = stack.bottom + stack.size;
  std::size_t unknown_size = 16;
  asm("" : "+r"(unknown_size), "+r"(job));  // Hiding `job` keeps it from being inlined.
  void* const unused = __builtin_alloca(unknown_size);
  void* outer = nullptr;
  asm volatile("mov %0, sp\n mov sp, %1" : "=&r"(outer) : "r"(top), "r"(unused) : "memory");
  job(argument);
  asm volatile("mov sp, %0" : : "r"(outer) : "memory");
}

#else

// About two microseconds, spent saving and restoring the signal mask.
inline void raw_call_on(StackMemory stack, Job job, void* argument) {
  // The arguments of makecontext are ints.
  void (*const start)(unsigned, unsigned, unsigned, unsigned) =
      [](unsigned job_high, unsigned job_low, unsigned high, unsigned low) {
        const auto join = [](std::uint64_t upper, std::uint64_t lower) {
          return static_cast<std::uintptr_t>(upper << 32U | lower);
        };
        reinterpret_cast<Job>(join(job_high, job_low))(reinterpret_cast<void*>(join(high, low)));
      };
  const std::uint64_t code = reinterpret_cast<std::uintptr_t>(job);
  const std::uint64_t data = reinterpret_cast<std::uintptr_t>(argument);
  ucontext_t here;
  ucontext_t there;
  getcontext(&there);
  there.uc_stack.ss_sp = stack.bottom;
  there.uc_stack.ss_size = stack.size;
  there.uc_link = &here;
  makecontext(&there, reinterpret_cast<void (*)()>(start), 4, static_cast<unsigned>(code >> 32U),
              static_cast<unsigned>(code), static_cast<unsigned>(data >> 32U),
              static_cast<unsigned>(data));
  swapcontext(&here, &there);
}

#endif

#if defined(PLEACH_DETAIL_ASAN)

inline void call_on(StackMemory stack, Job job, void* argument) {
  struct Call {
    Job job;
    void* argument;
    const void* bottom = nullptr;
    std::size_t size = 0;
  } call{job, argument};
  void* frames = nullptr;
  __sanitizer_start_switch_fiber(&frames, stack.bottom, stack.size);
  raw_call_on(
      stack,
      [](void* erased) {
        Call& inner = *static_cast<Call*>(erased);
        __sanitizer_finish_switch_fiber(nullptr, &inner.bottom, &inner.size);
        inner.job(inner.argument);
        __sanitizer_start_switch_fiber(nullptr, inner.bottom, inner.size);
      },
      &call);
  __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
}

#elif defined(PLEACH_DETAIL_TSAN)

// TSan keeps a bounded call stack for each fiber, so each segment gets its own.
inline void call_on(StackMemory stack, Job job, void* argument) {
  void* const outer = __tsan_get_current_fiber();
  void* const inner = __tsan_create_fiber(0);
  __tsan_switch_to_fiber(inner, 0);
  raw_call_on(stack, job, argument);
  __tsan_switch_to_fiber(outer, 0);
  __tsan_destroy_fiber(inner);
}

#else

inline void call_on(StackMemory stack, Job job, void* argument) {
  raw_call_on(stack, job, argument);
}

#endif

}  // namespace pleach::detail
