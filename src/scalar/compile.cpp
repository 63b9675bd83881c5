// From expressions to a kernel's code.
#include <pleach/scalar/detail/operators.hpp>
#include <pleach/scalar/detail/tape.hpp>
#include <pleach/scalar/kernel.hpp>

#include "code.hpp"

#include <unordered_map>

namespace pleach::scalar {
namespace detail {

std::vector<const Loops*> usable_loops() {
  std::vector<const Loops*> usable{&baseline_loops};
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    usable.push_back(&avx2_loops);
  }
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    usable.push_back(&avx512_loops);
  }
#endif
  return usable;
}

namespace {

using Step = KernelCode::Step;

[[noreturn]] void refuse(const std::string& cause) {
  throw Error{"cannot build a kernel: " + cause};
}

// Gives each name its column.
std::unordered_map<std::string, std::uint32_t> add_variables(KernelCode& code,
                                                             const std::vector<Expr>& variables) {
  std::unordered_map<std::string, std::uint32_t> columns;
  for (const Expr& variable : variables) {
    if (!is<Variable>(variable)) {
      refuse(to_text(variable) + " is no variable; the outputs come first, and then the variables");
    }
    code.names.push_back(cast<Variable>(variable)->name);
    if (!columns.emplace(code.names.back(), columns.size()).second) {
      refuse("the variable " + to_text(code.names.back()) + " is listed twice");
    }
  }
  return columns;
}

Step step_for(const Expr& node, const Loops& loops, Math math) {
  return match(
      node,
      [&](const Unary& n) {
        return Step{.unary = lookup(n.op).compute, .loop = loops.unary(n.op, math)};
      },
      [&](const Binary& n) {
        return Step{.binary = lookup(n.op).compute, .loop = loops.binary(n.op, math)};
      },
      [&](const Expr&) { return Step{.loop = loops.select}; });
}

void add_steps(KernelCode& code, const std::vector<Expr>& outputs,
               const std::vector<Expr>& variables, Math math) {
  const auto columns = add_variables(code, variables);
  const Tape tape{outputs};
  std::vector<std::uint32_t> numbers(tape.size());
  for (std::size_t i = 0; i != tape.size(); ++i) {
    if (const auto variable = as<Variable>(tape[i].node)) {
      const auto column = columns.find(variable->name);
      if (column == columns.end()) {
        refuse("an output uses " + to_text(variable->name) +
               "; list it among the variables, or `expand` it if it is a cell");
      }
      numbers[i] = column->second;
    } else if (const auto constant = as<Literal>(tape[i].node)) {
      numbers[i] = static_cast<std::uint32_t>(code.first_step());
      code.literals.push_back(constant->value);
    }
  }
  const Loops& loops = *usable_loops().back();
  for (std::size_t i = 0; i != tape.size(); ++i) {
    if (const std::uint32_t arity = tape[i].arity; arity != 0) {
      numbers[i] = static_cast<std::uint32_t>(code.first_step() + code.steps.size());
      Step& step = code.steps.emplace_back(step_for(tape[i].node, loops, math));
      for (std::uint32_t k = 0; k != step.operands.size(); ++k) {
        step.operands[k] = numbers[tape[i].operands[std::min(k, arity - 1)]];
      }
    }
  }
  for (const Expr& output : outputs) {
    code.outputs.push_back(numbers[tape.find(output).value_or(0)]);
  }
}

// Going backwards, a value takes a block at its last use and gives it up where it is computed.
void assign_places(KernelCode& code) {
  const std::size_t first = code.first_step();
  std::vector<bool> is_placed(code.steps.size());
  const auto place = [&](std::uint32_t value, const auto& next_place) {
    if (value >= first && !is_placed[value - first]) {
      is_placed[value - first] = true;
      code.steps[value - first].place = static_cast<std::uint32_t>(next_place());
    }
  };
  for (std::size_t i = 0; i != code.outputs.size(); ++i) {
    place(code.outputs[i], [i] { return i; });
  }
  std::vector<std::size_t> spare;
  const auto take_block = [&] {
    if (spare.empty()) {
      return code.outputs.size() + code.blocks++;
    }
    const std::size_t block = spare.back();
    spare.pop_back();
    return block;
  };
  for (auto step = code.steps.rbegin(); step != code.steps.rend(); ++step) {
    if (step->place >= code.outputs.size()) {
      spare.push_back(step->place);
    }
    for (const std::uint32_t operand : step->operands) {
      place(operand, take_block);
    }
  }
}

}  // namespace
}  // namespace detail

Kernel::Kernel(const std::vector<Expr>& outputs, const std::vector<Expr>& variables, Math math) {
  detail::KernelCode code;
  detail::add_steps(code, outputs, variables, math);
  detail::assign_places(code);
  code_ = std::make_shared<const detail::KernelCode>(std::move(code));
}

}  // namespace pleach::scalar
