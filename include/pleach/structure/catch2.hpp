// A matcher for Catch2 v2 and v3. No other header includes this one.
#pragma once

#include <pleach/structure/compare.hpp>

#if __has_include(<catch2/matchers/catch_matchers.hpp>)
#include <catch2/matchers/catch_matchers.hpp>
#define PLEACH_DETAIL_MATCHER_BASE Catch::Matchers::MatcherBase
#else
#include <catch2/catch.hpp>
#define PLEACH_DETAIL_MATCHER_BASE Catch::MatcherBase
#endif

namespace pleach {

/// `CHECK_THAT(actual, pleach::StructurallyEquals(expected))`. A failure prints the first
/// difference, with the actual graph as `a`.
class StructurallyEquals : public PLEACH_DETAIL_MATCHER_BASE<Ref<>> {
 public:
  /// Matches what equals `expected` under `options`.
  explicit StructurallyEquals(Ref<> expected, const Compare& options = {})
      : expected_{std::move(expected)}, options_{options} {}

  /// For Catch2: whether `actual` is equal.
  bool match(const Ref<>& actual) const override {
    difference_ = first_difference(actual, expected_, options_);
    return !difference_;
  }

  /// For Catch2: where the last one differed.
  std::string describe() const override {
    std::ostringstream text;
    text << "has the structure of " << expected_;
    if (difference_) {
      text << "\nbut differs " << *difference_;
    }
    return text.str();
  }

 private:
  Ref<> expected_;
  Compare options_;
  mutable std::optional<Difference> difference_;  // Catch2 asks for a description after a match.
};

}  // namespace pleach
