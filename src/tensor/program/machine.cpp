#include "tensor/program/machine.hpp"

#include "support/errors.hpp"
#include "tensor/call.hpp"
#include "tensor/choice.hpp"
#include "tensor/definitions.hpp"
#include "tensor/program/buffers.hpp"
#include "tensor/storage.hpp"

#include <algorithm>
#include <atomic>

namespace pleach::tensor::detail {
namespace {

Tensor uninitialised(ElementType element, const Shape& shape) {
  return Storage::tensor(element, shape, std::make_shared<Storage>(byte_count(element, shape)));
}

// A tensor whose elements are supplied later, by `point_at`.
Tensor placeholder(ElementType element, const Shape& shape) {
  auto storage = std::make_shared<Storage>(std::span<const std::byte>{}, nullptr);
  storage->is_reused = true;
  return Storage::tensor(element, shape, std::move(storage));
}

// A copy of `source` in one of `spares` that nobody else holds.
const Tensor& copy_out(const Tensor& source, std::vector<Tensor>& spares) {
  auto spare = std::find_if(spares.begin(), spares.end(),
                            [](const Tensor& each) { return Storage::of(each).use_count() == 1; });
  // Another thread may have been reading it until just now.
  std::atomic_thread_fence(std::memory_order_acquire);
  if (spare == spares.end()) *--spare = uninitialised(source.element_type(), source.shape());
  Storage& storage = *Storage::of(*spare);
  storage.hash = 0;
  std::copy(source.bytes().begin(), source.bytes().end(), storage.bytes.begin());
  return *spare;
}

}  // namespace

Machine::Machine(Ref<Function> function, Plan plan, Operators operators, std::size_t max_result)
    : function_{std::move(function)},
      plan_{std::move(plan)},
      operators_{std::move(operators)},
      max_result_{max_result} {
  add_sources();
  const std::vector<bool> lazy = find_lazy_steps();
  for (const Plan::Step& step : plan_.steps) add_step(step, lazy[steps_.size()]);
  for (const ValueId output : plan_.outputs) note_loose_use(output);
  assign_buffers();
}

std::string Machine::save() const {
  Plan plan = plan_;
  plan.function = digest(function_);
  return to_bytes(std::move(plan));
}

Machine::Value& Machine::value(ValueId id) {
  if (id >= values_.size()) throw Error("the program reads a value before it is made");
  return values_[id];
}

std::string Machine::describe(const Step& step) const {
  const auto text = [&](ValueId id) { return to_string(values_[id].operand.type); };
  return printable(step.operation.name) + '(' + support::joined(step.inputs, text) + ')';
}

void Machine::add_sources() {
  for (const Plan::Input& input : plan_.inputs) {
    byte_count(input.element, input.shape);  // It must be a type that a tensor can have.
    const Tensor fixed = placeholder(input.element, input.shape);
    values_.push_back({.operand = {type_of(fixed)}, .fixed = fixed});
  }
  const std::vector<Ref<Constant>> given = constants_of(function_);
  for (const auto& constant : plan_.constants) {
    const auto* index = std::get_if<std::uint32_t>(&constant);
    if (index != nullptr && *index >= given.size()) {
      throw Error("the program refers to a constant that the function does not have");
    }
    const Tensor& known = index != nullptr ? given[*index]->value : std::get<Tensor>(constant);
    values_.push_back({.operand = {type_of(known), known}, .fixed = known, .loose = known});
  }
  for (ValueId id = 0; id != values_.size(); ++id) values_[id].root = id;
}

const Operator& Machine::definition_of(const Plan::Step& planned) const {
  const auto own = operators_.find(planned.name);
  const Operator* definition = own != operators_.end() ? &own->second : built_in(planned.name);
  if (definition == nullptr) throw Error("there is no operator " + to_text(planned.name));
  return *definition;
}

// The numbers in the plan are not checked yet. One that is wrong is refused with its step.
std::vector<bool> Machine::find_lazy_steps() const {
  std::vector<std::uint64_t> starts{values_.size()};
  for (const Plan::Step& step : plan_.steps) starts.push_back(starts.back() + step.output_count);
  std::vector<bool> lazy(plan_.steps.size(), true);
  const auto need = [&](ValueId id) {
    if (id < starts.front() || id >= starts.back()) return;
    lazy[std::upper_bound(starts.begin(), starts.end(), id) - starts.begin() - 1] = false;
  };
  std::for_each(plan_.outputs.begin(), plan_.outputs.end(), need);
  for (std::size_t index = lazy.size(); index-- != 0;) {
    const Plan::Step& step = plan_.steps[index];
    if (lazy[index] || step.inputs.empty()) continue;
    std::for_each_n(step.inputs.begin(), definition_of(step).is_choice ? 1 : step.inputs.size(),
                    need);
  }
  return lazy;
}

void Machine::add_step(const Plan::Step& planned, bool lazy) {
  const Operator* definition = &definition_of(planned);
  std::vector<Operand> operands;
  for (const ValueId id : planned.inputs) operands.push_back(value(id).operand);

  Step& step = steps_.emplace_back(Step{definition,
                                        {planned.name, std::vector<Expr>(operands.size()),
                                         planned.attributes, planned.output_count, Identity{}},
                                        planned.inputs,
                                        static_cast<ValueId>(values_.size()),
                                        lazy});
  support::located(
      [&] { return describe(step); },
      [&] {
        definition->is_choice ? check_choice(*definition, step.operation)
                              : check_runnable(*definition);
        const auto types = types_of(step, {*definition, step.operation, std::move(operands)});
        for (std::size_t index = 0; index != planned.output_count; ++index) {
          values_.push_back({.operand = {types ? (*types)[index] : Type{.ranked = false}},
                             .root = static_cast<ValueId>(values_.size()),
                             .step = steps_.size() - 1,
                             .typed = types.has_value()});
        }
        if (types && can_plan(step, *types)) return plan_step(step, *types);
        for (const ValueId id : step.inputs) note_loose_use(id);
      });
}

// A branch need not make sense for inputs that never take it. It then has no types, nor has what
// follows from it, and `Operator::run` checks each of those steps that comes to run.
std::optional<std::vector<Type>> Machine::types_of(const Step& step,
                                                   const Operands& operands) const {
  const auto is_typed = [&](ValueId id) { return values_[id].typed; };
  if (!std::all_of(step.inputs.begin(), step.inputs.end(), is_typed)) return std::nullopt;
  try {
    return apply_type_rule(*step.definition, operands);
  } catch (const Error&) {
    if (!step.lazy) throw;
    return std::nullopt;
  }
}

// A result over the limit gets no buffer, and `Operator::run` refuses it. The plan is not at fault.
bool Machine::can_plan(const Step& step, const std::vector<Type>& types) const {
  const auto is_fixed = [&](ValueId id) { return values_[id].fixed.has_value(); };
  const auto fits_buffer = [&](const Type& type) {
    const std::optional<Shape> shape = fixed_shape(type);
    return shape && byte_count(type.element, *shape) <= max_result_;
  };
  return !step.lazy && !step.definition->is_choice && step.definition->procedure == nullptr &&
         std::all_of(step.inputs.begin(), step.inputs.end(), is_fixed) &&
         std::all_of(types.begin(), types.end(), fits_buffer);
}

void Machine::plan_step(Step& step, const std::vector<Type>& types) {
  const std::size_t now = steps_.size() - 1;
  std::vector<Operand> operands;
  for (const ValueId id : step.inputs) {
    operands.push_back({values_[id].operand.type, values_[id].fixed});
    values_[values_[id].root].last_use = now;
  }
  step.operands.emplace(*step.definition, step.operation, std::move(operands));
  Results& results = step.results.emplace(Results{types, max_result_});
  results.lent_scratch_ = &scratch_;
  step.runs_kernel = !step.definition->is_view && !results.empty();

  ValueId id = step.first_output;
  for (Results::Slot& slot : results.slots_) {
    Value& output = values_[id++];
    output.last_use = now;
    if (step.definition->is_view) {
      output.fixed = (*step.operands)[0].reshaped(slot.shape);
      output.root = values_[step.inputs[0]].root;
    } else {
      output.fixed = slot.value = placeholder(slot.element, slot.shape);
    }
  }
}

void Machine::note_loose_use(ValueId id) {
  Value& used = value(id);
  ++used.loose_uses;
  if (id >= plan_.inputs.size() + plan_.constants.size() && used.fixed && used.spares.empty()) {
    // With two, a caller can hold one call's outputs while it makes the next.
    used.spares = {uninitialised(used.fixed->element_type(), used.fixed->shape()),
                   uninitialised(used.fixed->element_type(), used.fixed->shape())};
  }
}

void Machine::assign_buffers() {
  struct Use {
    const Tensor* tensor;
    std::size_t bytes;
    std::size_t buffer;
  };
  Buffers buffers;
  std::vector<Use> uses;
  std::vector<std::vector<std::size_t>> freed_after(steps_.size());
  for (std::size_t now = 0; now != steps_.size(); ++now) {
    const Step& step = steps_[now];
    for (std::size_t index = 0; step.runs_kernel && index != step.operation.output_count; ++index) {
      const Value& output = values_[step.first_output + index];
      const std::size_t bytes = byte_count(output.fixed->element_type(), output.fixed->shape());
      uses.push_back({&*output.fixed, bytes, buffers.take(bytes)});
      freed_after[output.last_use].push_back(uses.back().buffer);
    }
    for (const std::size_t buffer : freed_after[now]) buffers.give_back(buffer);
  }
  for (const std::size_t size : buffers.sizes()) {
    buffers_.push_back(uninitialised(ElementType::uint8, {static_cast<std::int64_t>(size)}));
    buffer_bytes_ += size;
  }
  for (const Use& use : uses) {
    Storage::of(*use.tensor)->point_at(buffers_[use.buffer].bytes().first(use.bytes));
  }
}

std::vector<Tensor> Machine::run(const std::vector<Tensor>& inputs) {
  drop_loose();  // The last call may have thrown.
  bind(inputs);
  operations_run_ = 0;
  for (Step& step : steps_) {
    if (step.results) {
      run_planned(step);
    } else if (!step.lazy) {
      step.definition->is_choice ? run_with_branches(step) : run_loose(step);
    }
  }
  std::vector<Tensor> outputs;
  outputs.reserve(plan_.outputs.size());
  for (const ValueId id : plan_.outputs) outputs.push_back(*values_[id].loose);
  drop_loose();
  return outputs;
}

void Machine::bind(const std::vector<Tensor>& inputs) {
  if (inputs.size() != plan_.inputs.size()) {
    throw Error("the program takes " + support::counted(plan_.inputs.size(), "input") + ", not " +
                std::to_string(inputs.size()));
  }
  for (ValueId id = 0; id != inputs.size(); ++id) {
    Value& input = values_[id];
    if (!fits(inputs[id], input.operand.type)) {
      throw Error("input " + std::to_string(id) + " of the program must be " +
                  to_string(input.operand.type) + ", not " + to_string(type_of(inputs[id])));
    }
    Storage::of(*input.fixed)->point_at(inputs[id].bytes());
    set_loose(id, inputs[id]);
  }
}

void Machine::run_planned(Step& step) {
  if (step.runs_kernel) {
    support::located([&] { return describe(step); },
                     [&] {
                       step.results->begin();
                       Call::run_kernel(*step.operands, *step.results);
                       step.results->check_written();
                     });
  }
  for (ValueId id = step.first_output; id != step.first_output + step.operation.output_count;
       ++id) {
    if (Value& output = values_[id]; !output.spares.empty()) {
      set_loose(id, copy_out(*output.fixed, output.spares));
    }
  }
  ++operations_run_;
}

// Runs a choice, after the lazy steps that it turns out to need.
void Machine::run_with_branches(const Step& root) {
  struct Frame {
    const Step* step;
    std::size_t next = 0;
  };
  for (std::vector<Frame> frames{{&root}}; !frames.empty();) {
    auto& [step, next] = frames.back();
    const std::span<const ValueId> needed = needed_by(*step);
    while (next != needed.size() && values_[needed[next]].loose) ++next;
    if (next != needed.size()) {
      frames.push_back({&steps_[values_[needed[next]].step]});
    } else {
      run_loose(*step);
      frames.pop_back();
    }
  }
}

// Its inputs; but for a choice, the condition until that is known, and then the values chosen.
std::span<const ValueId> Machine::needed_by(const Step& step) const {
  const std::span inputs{step.inputs};
  if (!step.definition->is_choice) return inputs;
  const std::optional<Tensor>& condition = values_[inputs[0]].loose;
  if (!condition) return inputs.first(1);
  return inputs.subspan(support::located([&] { return describe(step); },
                                         [&] { return first_chosen(step.operation, *condition); }),
                        step.operation.output_count);
}

void Machine::run_loose(const Step& step) {
  std::vector<Tensor> tensors;
  for (const ValueId id : needed_by(step)) tensors.push_back(*values_[id].loose);
  if (!step.definition->is_choice) {
    tensors = step.definition->run(step.operation, tensors, max_result_);
  }
  ++operations_run_;
  ValueId next = step.first_output;
  for (Tensor& output : tensors) set_loose(next++, std::move(output));
  for (const ValueId id : step.inputs) {
    Value& used = values_[id];
    if (used.loose && !used.operand.value && --used.uses_left == 0) used.loose.reset();
  }
}

void Machine::set_loose(ValueId id, Tensor tensor) {
  held_.push_back(id);
  values_[id].loose = std::move(tensor);
  values_[id].uses_left = values_[id].loose_uses;
}

void Machine::drop_loose() {
  for (const ValueId id : held_) values_[id].loose.reset();
  held_.clear();
}

}  // namespace pleach::tensor::detail
