#include <pleach/rewrite/pipeline.hpp>
#include <pleach/rewrite/rewrite.hpp>
#include <pleach/tensor/passes.hpp>
#include <pleach/tensor/program.hpp>

#include "support/errors.hpp"
#include "tensor/definitions.hpp"
#include "tensor/program/machine.hpp"

#include <map>
#include <set>

namespace pleach::tensor {
namespace {

// Raise it whenever a function would get another plan, other than through the versions of the
// passes and of the operators that it calls.
constexpr const char* compiler_version = "pleach.tensor 1";

Pipeline pipeline_for(const CompileOptions& options) {
  return {.passes = {"InferType", "FoldConstants", "Simplify"}, .level = options.level};
}

void check_input_types(const Ref<Function>& function, const std::vector<Type>& types) {
  if (types.size() != function->inputs.size()) {
    throw Error("the function has " + support::counted(function->inputs.size(), "input") +
                ", but is compiled for " + std::to_string(types.size()));
  }
  for (std::size_t index = 0; index != types.size(); ++index) {
    const Variable& input = *function->inputs[index];
    const std::optional<Shape> shape = fixed_shape(types[index]);
    if (!shape || !fits(types[index].element, *shape, input.type)) {
      throw Error("cannot compile the input " + to_text(input.name) + ", " + to_string(input.type) +
                  ", for " + to_string(types[index]) +
                  (shape ? "" : ": every dimension must be fixed"));
    }
  }
}

Ref<Function> specialised(const Ref<Function>& function, const std::vector<Type>& types) {
  std::map<std::string_view, Ref<Variable>> inputs;
  for (const Ref<Variable>& input : function->inputs) {
    const auto fixed = function.factory().make(Variable{input->name, types[inputs.size()]});
    if (!inputs.emplace(input->name, fixed).second) {
      throw Error("the function has two inputs called " + to_text(input->name));
    }
  }
  return rewrite(function, [&](const Ref<Variable>& variable) {
    const auto found = inputs.find(variable->name);
    if (found == inputs.end()) {
      throw Error("the variable " + to_text(variable->name) + " is no input of the function");
    }
    return found->second;
  });
}

std::unique_ptr<detail::Machine> build(const Ref<Function>& function,
                                       const std::vector<Type>& types,
                                       const CompileOptions& options) {
  Engine engine{function.factory()};
  engine.set<PassRegistry>(standard_passes());
  engine.set<MaxResult>(options.max_result);
  for (const auto& [name, definition] : options.operators) engine.set<Definition>(name, definition);
  const Ref<Function> optimised = pipeline_for(options).run(engine, specialised(function, types));
  return std::make_unique<detail::Machine>(function, detail::schedule(function, optimised),
                                           options.operators, options.max_result);
}

std::map<std::string, std::string> key_options(const Ref<Function>& function,
                                               const CompileOptions& options) {
  std::map<std::string, std::string> parts;
  for (const Pass& pass : pipeline_for(options).schedule(standard_passes())) {
    parts["pass " + pass.name] = std::to_string(pass.version);
  }
  std::set<std::string> called;
  for (const Ref<>& node : post_order(function)) {
    if (const auto operation = as<Operation>(node)) called.insert(operation->name);
  }
  for (const std::string& name : called) {
    if (const auto own = options.operators.find(name); own != options.operators.end()) {
      parts["operator " + name] = "given " + std::to_string(own->second.version);
    } else if (const Operator* standard = built_in(name)) {
      parts["operator " + name] = std::to_string(standard->version);
    }
  }
  return parts;
}

}  // namespace

Program::Program(std::unique_ptr<detail::Machine> machine) : machine_{std::move(machine)} {}
Program::Program(Program&&) noexcept = default;
Program& Program::operator=(Program&&) noexcept = default;
Program::~Program() = default;

std::vector<Tensor> Program::run(const std::vector<Tensor>& inputs) {
  return machine_->run(inputs);
}

std::size_t Program::operations_run() const noexcept { return machine_->operations_run(); }

std::size_t Program::buffer_bytes() const noexcept { return machine_->buffer_bytes(); }

std::string Program::save() const { return machine_->save(); }

CacheKey program_key(const Ref<Function>& function, const std::vector<Type>& input_types,
                     const CompileOptions& options) {
  check_input_types(function, input_types);
  CacheKey::Parts parts{.graph = function,
                        .target = "cpu",
                        .options = key_options(function, options),
                        .version = compiler_version};
  for (const Type& type : input_types) {
    parts.inputs.emplace_back(function->inputs[parts.inputs.size()], to_string(type));
  }
  return CacheKey{std::move(parts)};
}

Program compile(const Ref<Function>& function, const std::vector<Type>& input_types,
                const CompileOptions& options) {
  check_input_types(function, input_types);
  if (options.cache == nullptr)
    return detail::Machine::publish(build(function, input_types, options));
  std::unique_ptr<detail::Machine> machine;
  const auto link = [&](std::string_view bytes) {
    machine = std::make_unique<detail::Machine>(function, detail::plan_from(bytes),
                                                options.operators, options.max_result);
  };
  const auto build_and_save = [&] {
    machine = build(function, input_types, options);
    return machine->save();
  };
  const std::string bytes =
      options.cache->get(program_key(function, input_types, options), build_and_save, link);
  if (!machine) link(bytes);  // Another thread did the work.
  return detail::Machine::publish(std::move(machine));
}

Program load_program(const Ref<Function>& function, std::string_view bytes,
                     const Operators& operators, std::size_t max_result) {
  detail::Plan plan = detail::plan_from(bytes);
  if (plan.function != digest(function)) {
    throw Error("the program was compiled from another function; pass that one, or compile again");
  }
  return detail::Machine::publish(
      std::make_unique<detail::Machine>(function, std::move(plan), operators, max_result));
}

}  // namespace pleach::tensor
