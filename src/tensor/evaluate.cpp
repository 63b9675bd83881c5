#include "tensor/evaluate.hpp"

#include "support/errors.hpp"
#include "tensor/arena.hpp"
#include "tensor/call.hpp"
#include "tensor/choice.hpp"
#include "tensor/definitions.hpp"
#include "tensor/lookahead.hpp"

#include <pleach/query/parallel.hpp>

#include <span>
#include <unordered_map>

namespace pleach::tensor {
namespace {

Tensor value_of(Query& q, const Variable& variable) {
  const Tensor& value = variable.fallback && q.find<Feed>(variable.name) == nullptr
                            ? *variable.fallback
                            : q.get<Feed>(variable.name);
  if (!fits(value, variable.type)) {
    throw Error("the input " + to_text(variable.name) + " must be " + to_string(variable.type) +
                ", not " + to_string(type_of(value)));
  }
  return value;
}

Tensor output_of(Query& q, const Ref<Operation>& operation, std::size_t index) {
  const std::vector<Tensor>& outputs = q.get<compute>(operation);
  if (index >= outputs.size()) {
    throw Error("this call of " + printable(operation->name) + " has no output " +
                std::to_string(index));
  }
  return outputs[index];
}

// The inputs whose values are the outputs of a choice.
std::span<const Expr> chosen_inputs(const Operation& choice, const Tensor& condition) {
  return std::span{choice.inputs}.subspan(
      support::located([&] { return printable(choice.name); },
                       [&] { return first_chosen(choice, condition); }),
      choice.output_count);
}

// Whether an operation is a choice. Throws if it is a malformed one.
bool is_choice(const Operator& definition, const Operation& operation) {
  if (!definition.is_choice) return false;
  support::located([&] { return printable(operation.name); },
                   [&] { check_choice(definition, operation); });
  return true;
}

bool chooses(Query& q, const Ref<Operation>& operation) {
  return is_choice(operator_named(q, operation->name), *operation);
}

Ref<Operation> source_of(const Expr& expr) {
  const auto output = as<Output>(expr);
  return output ? output->operation : as<Operation>(expr);
}

// Threads may share the operations before the first variable, whose error would come after theirs.
std::vector<Tensor> values_of(Query& q, std::span<const Expr> inputs) {
  std::vector<Ref<Operation>> sources;
  for (std::size_t i = 0; i != inputs.size() && !is<Variable>(inputs[i]); ++i) {
    if (Ref<Operation> source = source_of(inputs[i])) sources.push_back(std::move(source));
  }
  if (sources.size() > 1) get_all<compute>(q, sources);
  std::vector<Tensor> values;
  values.reserve(inputs.size());
  // Called directly, so that the engine keeps one result for an operation and not two.
  for (const Expr& input : inputs) values.push_back(evaluate(q, input));
  return values;
}

// As a query that reads nothing, it gives each engine one arena.
detail::Arena arena(Query&) { return {}; }

std::vector<Tensor> run_operation(Query& q, const Ref<Operation>& operation) {
  const Operator& definition = operator_named(q, operation->name);
  if (is_choice(definition, *operation)) {
    return values_of(q, chosen_inputs(*operation, evaluate(q, operation->inputs[0])));
  }
  const std::size_t* limit = q.find<MaxResult>();
  const detail::Call call{definition, *operation, limit != nullptr ? *limit : default_max_result,
                          &q.get<arena>()};
  return call.run(values_of(q, operation->inputs));
}

// The outputs of a call that has an identity. They report no size, because the byte budget must not
// drop what cannot be repeated.
struct Event {
  std::vector<Tensor> outputs;

  friend bool operator==(const Event&, const Event&) = default;
};

Event happen(Query& q, const Ref<Operation>& operation) { return {run_operation(q, operation)}; }

// Counts the readers of each operation, and holds its value while it has any. Until a choice is
// made, it counts as a reader of both branches.
class Schedule {
 public:
  using Progress = std::function<void(std::size_t, std::size_t)>;

  Schedule(Engine& engine, const Progress& progress, const Locator& locate)
      : engine_{engine}, progress_{progress}, locate_{locate} {}

  void add_reader(const Expr& root) {
    for_sources({&root, 1}, [&](const Ref<Operation>& operation, Task& task) {
      if (task.readers++ != 0) return false;
      task.hold = engine_.hold<compute>(operation);
      task.settled = task.hold.ready();
      total_ += task.settled ? 0 : 1;
      return !task.settled;
    });
  }

  // Call once all readers are added.
  void foresee(std::span<const Expr> roots) { lookahead_.foresee(unsettled_sources(roots)); }

  // Computes a value for one of the readers that were added.
  Tensor take(const Expr& output) {
    for (enter(output); !frames_.empty();) advance();
    Tensor value = engine_.get<evaluate>(output);
    remove_readers({&output, 1});
    return value;
  }

 private:
  struct Task {
    Hold hold;
    std::size_t readers = 0;
    bool settled = false;  // It needs its inputs no more.
  };

  struct Frame {
    Ref<Operation> operation;
    bool undecided;
    std::span<const Expr> needed;
    std::size_t next = 0;
  };

  // Visits the source of each root, and of each input of those for which `visit` returns true.
  template <class Visit>
  void for_sources(std::span<const Expr> roots, const Visit& visit) {
    for (std::vector<Expr> pending(roots.begin(), roots.end()); !pending.empty();) {
      const Ref<Operation> operation = source_of(pending.back());
      pending.pop_back();
      if (operation && visit(operation, tasks_[operation])) {
        pending.insert(pending.end(), operation->inputs.begin(), operation->inputs.end());
      }
    }
  }

  std::vector<Ref<Operation>> unsettled_sources(std::span<const Expr> exprs) const {
    std::vector<Ref<Operation>> sources;
    for (const Expr& expr : exprs) {
      const Ref<Operation> source = source_of(expr);
      if (source && !tasks_.at(source).settled) sources.push_back(source);
    }
    return sources;
  }

  // A call that has an identity happens in its turn.
  Lookahead::Needs needs_of(const Ref<Operation>& operation) const {
    try {
      const bool choice = engine_.get<chooses>(operation);
      const std::span inputs{operation->inputs};
      return {unsettled_sources(choice ? inputs.first(1) : inputs),
              !choice && !operation->identity};
    } catch (const Error&) {
      return {{}, false};
    }
  }

  template <class Work>
  auto on_behalf_of(const Ref<Operation>& operation, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      const std::string place = locate_ ? locate_(operation) : "";
      if (place.empty()) throw;
      throw Error(error.what() + (", in " + place));
    }
  }

  void remove_readers(std::span<const Expr> inputs) {
    for_sources(inputs, [&](const Ref<Operation>&, Task& task) {
      if (--task.readers != 0) return false;
      task.hold = {};
      return settle(task);
    });
  }

  // Whether it was not settled before.
  bool settle(Task& task) {
    if (std::exchange(task.settled, true)) return false;
    if (progress_) progress_(++done_, total_);
    return true;
  }

  void enter(const Expr& expr) {
    const Ref<Operation> operation = source_of(expr);
    if (!operation || tasks_.at(operation).settled) return;
    const bool choice = on_behalf_of(operation, [&] { return engine_.get<chooses>(operation); });
    const std::span inputs{operation->inputs};
    frames_.push_back({operation, choice, choice ? inputs.first(1) : inputs});
  }

  void advance() {
    Frame& frame = frames_.back();
    if (frame.next != frame.needed.size()) return enter(frame.needed[frame.next++]);
    if (frame.undecided) return decide(frame);
    const Frame finished = std::move(frame);
    frames_.pop_back();
    lookahead_.compute_beside(finished.operation);
    on_behalf_of(finished.operation, [&] { engine_.get<compute>(finished.operation); });
    lookahead_.note_done(finished.operation);
    settle(tasks_.at(finished.operation));
    remove_readers(finished.needed);
    const std::span inputs{finished.operation->inputs};
    if (finished.needed.size() != inputs.size()) remove_readers(inputs.first(1));
  }

  void decide(Frame& frame) {
    const Operation& choice = *frame.operation;
    const std::span<const Expr> chosen = on_behalf_of(frame.operation, [&] {
      return chosen_inputs(choice, engine_.get<evaluate>(choice.inputs[0]));
    });
    const std::span branches = std::span{choice.inputs}.subspan(1);
    remove_readers(chosen.data() == branches.data() ? branches.last(chosen.size())
                                                    : branches.first(chosen.size()));
    frame = {frame.operation, false, chosen};
    foresee(chosen);
  }

  Engine& engine_;
  const Progress& progress_;
  const Locator& locate_;
  std::unordered_map<Ref<>, Task> tasks_;
  std::vector<Frame> frames_;
  Lookahead lookahead_{engine_, [this](const Ref<Operation>& each) { return needs_of(each); }};
  std::size_t done_ = 0;
  std::size_t total_ = 0;
};

}  // namespace

Tensor evaluate(Query& q, const Expr& expr) {
  return match(
      expr, [&](const Variable& variable) { return value_of(q, variable); },
      [](const Constant& constant) { return constant.value; },
      [&](const Operation&) { return output_of(q, cast<Operation>(expr), 0); },
      [&](const Output& output) { return output_of(q, output.operation, output.index); });
}

std::vector<Tensor> compute(Query& q, const Ref<Operation>& operation) {
  if (!operation) throw Error("cannot compute a null operation");
  return operation->identity ? q.get<happen>(operation).outputs : run_operation(q, operation);
}

std::vector<Tensor> evaluate_all(Engine& engine, const std::vector<Expr>& outputs,
                                 const std::function<void(std::size_t, std::size_t)>& progress) {
  return evaluate_all(engine, outputs, progress, nullptr);
}

std::vector<Tensor> evaluate_all(Engine& engine, const std::vector<Expr>& outputs,
                                 const std::function<void(std::size_t, std::size_t)>& progress,
                                 const Locator& locate) {
  Schedule schedule{engine, progress, locate};
  for (const Expr& output : outputs) schedule.add_reader(output);
  schedule.foresee(outputs);
  std::vector<Tensor> values;
  values.reserve(outputs.size());
  for (const Expr& output : outputs) values.push_back(schedule.take(output));
  return values;
}

}  // namespace pleach::tensor
