#pragma once

#include <pleach/rewrite/pipeline.hpp>

#include <chrono>

namespace pleach {

namespace detail {

template <class = void>
struct PassQueries {
  // An engine's results depend on the registry only through this, which stops a change to another
  // entry.
  static Pass registered_pass(Query& q, const std::string& name) {
    const Pass* const pass = q.get<PassRegistry>().find(name);
    if (pass == nullptr) {
      throw Error{"there is no pass " + to_text(name) + "; add it to the engine's PassRegistry"};
    }
    return *pass;
  }

  static Ref<> run_pass(Query& q, const std::string& name, const Ref<>& program) {
    Ref<> result;
    try {
      result = q.get<registered_pass>(name).run(q, program);
    } catch (const Error& error) {
      // A subclass keeps its type, for those who catch it.
      if (typeid(error) != typeid(Error)) {
        throw;
      }
      throw Error{"in the pass " + printable(name) + ": " + error.what()};
    }
    if (!result) {
      throw Error{"the pass " + to_text(name) + " returned a null handle; return the program"};
    }
    return result;
  }
};

}  // namespace detail

PLEACH_DETAIL_DEFINE std::vector<Pass> Pipeline::schedule(const Passes& registry) const {
  std::vector<Pass> order;
  for (const Step& step : steps(registry)) {
    order.push_back(*step.pass);
  }
  return order;
}

PLEACH_DETAIL_DEFINE Ref<> Pipeline::run_all(Engine& engine, const Ref<>& program) const {
  const Passes registry = engine.get<PassRegistry>();
  std::map<const Pass*, Ref<>> last_output;
  Ref<> current = detail::handle_of(detail::node_of(program));
  for (const auto& [pass, is_requirement] : steps(registry)) {
    if (!is_requirement || last_output[pass] != current) {
      current = last_output[pass] = run_one(engine, *pass, current);
    }
  }
  return current;
}

PLEACH_DETAIL_DEFINE Ref<> Pipeline::run_one(Engine& engine, const Pass& pass,
                                             const Ref<>& program) const {
  PassRun event{pass, program};
  for (const Hook& hook : before) {
    hook(event);
  }
  const auto start = std::chrono::steady_clock::now();
  event.output = engine.get<detail::PassQueries<>::run_pass>(pass.name, program);
  event.seconds = std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
  for (const Hook& hook : after) {
    hook(event);
  }
  return event.output;
}

PLEACH_DETAIL_DEFINE const Pass& Pipeline::named(const Passes& registry, const std::string& name,
                                                 std::string_view by) {
  if (const Pass* const pass = registry.find(name)) {
    return *pass;
  }
  throw Error{std::string{by} + " the pass " + to_text(name) +
              ", which is not registered; there are " + to_text(registry.names(), 400)};
}

PLEACH_DETAIL_DEFINE std::vector<Pipeline::Step> Pipeline::steps(const Passes& registry) const {
  for (const std::string& name : enabled) {
    if (std::find(passes.begin(), passes.end(), name) == passes.end()) {
      throw Error{"the pass " + to_text(name) +
                  " is enabled but not listed; give it a place among the pipeline's passes"};
    }
  }
  for (const std::string& name : disabled) {
    named(registry, name, "the pipeline disables");
    if (enabled.contains(name)) {
      throw Error{"the pass " + to_text(name) + " is both enabled and disabled; choose one"};
    }
  }
  std::vector<Step> order;
  for (const std::string& name : passes) {
    const Pass& pass = named(registry, name, "the pipeline lists");
    if (!disabled.contains(name) && (pass.level <= level || enabled.contains(name))) {
      add_with_requirements(registry, pass, order);
    }
  }
  return order;
}

PLEACH_DETAIL_DEFINE void Pipeline::add_with_requirements(const Passes& registry,
                                                          const Pass& wanted,
                                                          std::vector<Step>& order) const {
  std::vector<std::pair<const Pass*, std::size_t>> chain{{&wanted, 0}};  // with requirements done
  std::map<const Pass*, bool> finished{{&wanted, false}};
  while (!chain.empty()) {
    const Pass& pass = *chain.back().first;
    if (chain.back().second == pass.requirements.size()) {
      finished[&pass] = true;
      chain.pop_back();
      order.push_back({&pass, !chain.empty()});
      continue;
    }
    const std::string by = "the pass " + to_text(pass.name) + " requires";
    const Pass& required = named(registry, pass.requirements[chain.back().second++], by);
    if (disabled.contains(required.name)) {
      throw Error{by + " " + to_text(required.name) +
                  ", which is disabled; disable both, or neither"};
    }
    if (const auto [state, is_new] = finished.emplace(&required, false); is_new) {
      chain.emplace_back(&required, 0);
    } else if (state->second) {
      order.push_back({&required, true});  // The program may have changed since.
    } else {
      std::string circle;
      for (const auto& link : chain) {
        if (link.first == &required || !circle.empty()) {
          circle += to_text(link.first->name) + " -> ";
        }
      }
      throw Error{"passes require each other in a circle: " + circle + to_text(required.name) +
                  "; remove one requirement"};
    }
  }
}

}  // namespace pleach
