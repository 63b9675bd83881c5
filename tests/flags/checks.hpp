// In place of Catch2, whose own library was built with other flags.
#pragma once

#include <cstdio>

inline int failures = 0;

inline void check(bool holds, const char* what) {
  if (!holds) {
    std::printf("FAILED: %s\n", what);
    ++failures;
  }
}
