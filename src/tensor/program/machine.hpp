#pragma once

#include <pleach/tensor/program.hpp>

#include "tensor/program/plan.hpp"

#include <deque>
#include <optional>
#include <span>
#include <vector>

// Runs a plan. A step whose types are fixed before any call is *planned*: its operands and results
// are built once, over buffers that later steps reuse, and a call only runs its kernel. Any other
// step, and all that follows from it, goes through `Operator::run` on ordinary tensors.
//
// A step that only a branch of a choice needs is *lazy*, and runs when a choice asks for its value.
// Buffers are planned for one order of steps, so neither it nor the choice is planned.
//
// No planned buffer ever leaves the machine. An output, or an operand of an unplanned step, is
// copied from its buffer into an ordinary tensor, whose memory is reused once nobody holds it.

namespace pleach::tensor::detail {

class Machine {
 public:
  /// Types every step and plans the buffers, so no plan can make it read or write out of bounds.
  /// Throws `Error` if the plan does not fit the function or the operators.
  Machine(Ref<Function> function, Plan plan, Operators operators, std::size_t max_result);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  static Program publish(std::unique_ptr<Machine> machine) { return Program{std::move(machine)}; }

  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

  std::string save() const;

  std::size_t operations_run() const { return operations_run_; }
  std::size_t buffer_bytes() const { return buffer_bytes_; }

 private:
  struct Value {
    Operand operand;                   // with a value only for a constant
    std::optional<Tensor> fixed = {};  // what planned steps read
    std::optional<Tensor> loose = {};  // what other steps read, and outputs are
    std::vector<Tensor> spares = {};   // to copy `fixed` into, if anything needs `loose`
    ValueId root = 0;                  // the value whose elements these are
    std::size_t last_use = 0;          // of a root, through any view of it
    std::size_t loose_uses = 0;
    std::size_t uses_left = 0;  // in this call, once `loose` is set
    std::size_t step = 0;       // the one that makes it, if any
    bool typed = true;
  };

  struct Step {
    const Operator* definition;
    Operation operation;
    std::vector<ValueId> inputs;
    ValueId first_output;
    bool lazy;
    std::optional<Operands> operands = {};  // These two are set if it is planned.
    std::optional<Results> results = {};
    bool runs_kernel = false;
  };

  void add_sources();
  const Operator& definition_of(const Plan::Step& planned) const;
  std::vector<bool> find_lazy_steps() const;
  void add_step(const Plan::Step& planned, bool lazy);
  std::optional<std::vector<Type>> types_of(const Step& step, const Operands& operands) const;
  bool can_plan(const Step& step, const std::vector<Type>& types) const;
  void plan_step(Step& step, const std::vector<Type>& types);
  void note_loose_use(ValueId id);
  void assign_buffers();
  Value& value(ValueId id);
  std::string describe(const Step& step) const;

  void bind(const std::vector<Tensor>& inputs);
  void run_planned(Step& step);
  void run_with_branches(const Step& root);
  std::span<const ValueId> needed_by(const Step& step) const;
  void run_loose(const Step& step);
  void set_loose(ValueId id, Tensor tensor);
  void drop_loose();

  Ref<Function> function_;
  Plan plan_;
  Operators operators_;
  std::size_t max_result_;
  std::vector<Value> values_;
  std::deque<Step> steps_;  // Operands point into these.
  std::vector<Tensor> buffers_;
  std::vector<Tensor> scratch_;
  std::vector<ValueId> held_;  // values whose `loose` this call has set
  std::size_t buffer_bytes_ = 0;
  std::size_t operations_run_ = 0;
};

}  // namespace pleach::tensor::detail
