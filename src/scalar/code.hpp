// What a kernel is compiled to.
#pragma once

#include "loops.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace pleach::scalar::detail {

/// Values are numbered: the variables, then the literals, then the results of the steps.
struct KernelCode {
  struct Step {
    /// For one row.
    double compute(double a, double b, double c) const {
      return unary != nullptr ? unary(a) : binary != nullptr ? binary(a, b) : a != 0 ? b : c;
    }

    double (*unary)(double) = nullptr;
    double (*binary)(double, double) = nullptr;  // With neither, it selects.
    Loop loop = nullptr;
    std::array<std::uint32_t, 3> operands{};  // The last is repeated to fill them.

    // Where its rows go: to that output if there is one, and past those to a block of scratch.
    std::uint32_t place = 0;
  };

  std::size_t first_step() const { return names.size() + literals.size(); }

  std::vector<std::string> names;
  std::vector<double> literals;
  std::vector<Step> steps;
  std::vector<std::uint32_t> outputs;
  std::size_t blocks = 0;
};

/// Those of each instruction set that this processor has, the widest last.
std::vector<const Loops*> usable_loops();

}  // namespace pleach::scalar::detail
