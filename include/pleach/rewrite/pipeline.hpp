#pragma once

#include <pleach/query/engine.hpp>
#include <pleach/rewrite/detail/step.hpp>
#include <pleach/rewrite/pass.hpp>

#include <set>

namespace pleach {

/// One run of a pass, as a hook sees it.
struct PassRun {
  const Pass& pass;    ///< The pass that runs.
  Ref<> input;         ///< The graph that it is given.
  Ref<> output{};      ///< Null before the pass.
  double seconds = 0;  ///< Zero before the pass.
};

/// A sequence of passes, named from an engine's `PassRegistry`.
struct Pipeline {
  /// What is called before or after a pass.
  using Hook = std::function<void(const PassRun&)>;

  std::vector<std::string> passes;  ///< By name, in the order that they run.
  /// Passes above this level are left out, unless they are enabled or required.
  int level = 2;
  std::set<std::string> enabled = {};  ///< These run at any level.
  /// These are left out at any level. It is an error if one is required or enabled.
  std::set<std::string> disabled = {};
  ///@{
  /// Called around each pass, outside any query, whether or not its result was cached.
  std::vector<Hook> before = {};
  std::vector<Hook> after = {};
  ///@}

  /// The passes that it would run, in order, each after its requirements. Throws `Error` for a name
  /// that is not registered, and for requirements that are missing, disabled or circular.
  PLEACH_DETAIL_DECLARE std::vector<Pass> schedule(const Passes& registry) const;

  /// Runs the schedule through `engine`, so after an edit it works only along the edit. A
  /// requirement is passed over if the program is what it last returned. Throws as `schedule` does
  /// before any pass runs, what a pass or hook throws, or `Error` if the result does not fit the
  /// handle.
  template <class... Ts>
  Ref<Ts...> run(Engine& engine, const Ref<Ts...>& program) const {
    return detail::as_root<Ref<Ts...>>(run_all(engine, program));
  }

 private:
  struct Step {
    const Pass* pass;
    bool is_requirement;
  };

  PLEACH_DETAIL_DECLARE Ref<> run_all(Engine& engine, const Ref<>& program) const;

  PLEACH_DETAIL_DECLARE Ref<> run_one(Engine& engine, const Pass& pass, const Ref<>& program) const;

  PLEACH_DETAIL_DECLARE static const Pass& named(const Passes& registry, const std::string& name,
                                                 std::string_view by);

  PLEACH_DETAIL_DECLARE std::vector<Step> steps(const Passes& registry) const;

  PLEACH_DETAIL_DECLARE void add_with_requirements(const Passes& registry, const Pass& wanted,
                                                   std::vector<Step>& order) const;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/rewrite/detail/compiled/pipeline.hpp>
#endif
