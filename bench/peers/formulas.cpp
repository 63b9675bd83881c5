// Times other evaluators of formulas, on one thread. It is a program of its own because
// conda-forge's SymEngine needs a newer libstdc++ than the system has.
//
//   peer-formulas ExprTk|muParser|SymEngine CASE
//
// It prints the seconds for all rows of that case, counted from 0, and the sum of the results.
#define exprtk_disable_caseinsensitivity
#define exprtk_disable_string_capabilities
#define exprtk_disable_rtl_io
#define exprtk_disable_rtl_io_file
#define exprtk_disable_rtl_vecops

#include "formulas.hpp"

#include <muParser.h>
#include <symengine/llvm_double.h>
#include <symengine/parser.h>
#include <exprtk.hpp>

#include <iomanip>
#include <iostream>

namespace formulas {
namespace {

// The variables of one row, and then the named parts.
using Row = std::array<double, 6>;

template <class Evaluate>
Outcome by_rows(const Case& formula, Row& row, Evaluate evaluate) {
  const Columns columns = columns_for(formula);
  return measure([&](std::vector<double>& results) {
    if (columns.size() == 1) {
      const double* const column = columns[0].data();
      for (std::size_t i = 0; i != rows; ++i) results[i] = (row[0] = column[i], evaluate());
      return;
    }
    for (std::size_t i = 0; i != rows; ++i) {
      for (std::size_t k = 0; k != columns.size(); ++k) row[k] = columns[k][i];
      results[i] = evaluate();
    }
  });
}

// Calls `define(name, value)` for each variable and part, and gives the text that assigns the
// parts.
template <class Define>
std::string program(const Case& formula, Row& row, const char* assign, char end, Define define) {
  double* value = row.data();
  for (const char name : formula.variables) define(std::string{name}, *value++);
  std::string text;
  for (const auto& [name, part] : formula.parts) {
    define(std::string{name}, *value++);
    text += std::string{name} + assign + part + end;
  }
  return text + formula.text;
}

Outcome with_exprtk(const Case& formula) {
  Row row{};
  exprtk::symbol_table<double> symbols;
  const std::string text =
      program(formula, row, ":=", ';',
              [&](const std::string& name, double& value) { symbols.add_variable(name, value); });
  exprtk::expression<double> expression;
  expression.register_symbol_table(symbols);
  if (exprtk::parser<double> parser; !parser.compile(text, expression)) {
    throw std::runtime_error{parser.error()};
  }
  return by_rows(formula, row, [&] { return expression.value(); });
}

Outcome with_muparser(const Case& formula) {
  Row row{};
  mu::Parser parser;
  parser.DefineFun(
      "erfc", +[](double x) { return std::erfc(x); });
  parser.SetExpr(program(formula, row, "=", ',', [&](const std::string& name, double& value) {
    parser.DefineVar(name, &value);
  }));
  return by_rows(formula, row, [&] { return parser.Eval(); });
}

Outcome with_symengine(const Case& formula) {
  SymEngine::vec_basic inputs;
  for (const char name : formula.variables) inputs.emplace_back(SymEngine::symbol({name}));
  SymEngine::LLVMDoubleVisitor compiled;
  compiled.init(inputs, *SymEngine::parse(formula.whole_text()), /*symbolic_cse=*/true, 3);
  Row row{};
  return by_rows(formula, row, [&] {
    double result = 0;
    compiled.call(&result, row.data());
    return result;
  });
}

}  // namespace
}  // namespace formulas

int main(int argc, char** argv) try {
  using namespace formulas;
  const std::string peer = argc == 3 ? argv[1] : "";
  const auto run = peer == "ExprTk"      ? with_exprtk
                   : peer == "muParser"  ? with_muparser
                   : peer == "SymEngine" ? with_symengine
                                         : nullptr;
  if (run == nullptr) {
    std::cerr << "usage: peer-formulas ExprTk|muParser|SymEngine CASE\n";
    return 2;
  }
  const Outcome outcome = run(cases().at(std::stoul(argv[2])));
  std::cout << std::setprecision(17) << outcome.seconds << ' ' << outcome.sum << '\n';
} catch (const std::exception& error) {
  std::cerr << "peer-formulas: " << error.what() << '\n';
  return 1;
}
