// Fits a formula to a table by least squares:
//
//   fit 'y = a * exp(-k * t)' table.csv a=1 k=0.1
//
// Pleach reads the formula, differentiates it and evaluates it over the rows. Eigen's
// Levenberg-Marquardt takes the steps.
#include <pleach/scalar/gradient.hpp>
#include <pleach/scalar/kernel.hpp>
#include <pleach/scalar/parse.hpp>
#include <pleach/scalar/print.hpp>
#include <unsupported/Eigen/LevenbergMarquardt>

#include "table.hpp"

#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>

using namespace pleach::scalar;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The left side less the right, at each row, as Eigen asks for it.
class Residuals : public Eigen::DenseFunctor<double> {
 public:
  Residuals(const Expr& residual, const std::vector<Expr>& parameters,
            const std::vector<Expr>& variables, table::Columns data)
      : DenseFunctor{static_cast<int>(parameters.size()), static_cast<int>(data[0].size())},
        data_{std::move(data)},
        value_{{residual}, variables, Math::real},
        slopes_{gradient(residual, parameters), variables, Math::real} {}

  int operator()(const VectorXd& point, VectorXd& out) const { return run(value_, point, out); }
  int df(const VectorXd& point, MatrixXd& out) const { return run(slopes_, point, out); }

 private:
  int run(const Kernel& kernel, const VectorXd& point, Eigen::Ref<MatrixXd> out) const {
    std::vector<std::span<const double>> columns;
    for (const double& parameter : point) {
      columns.emplace_back(&parameter, 1);
    }
    columns.insert(columns.end(), data_.begin(), data_.end());
    std::vector<std::span<double>> results;
    for (auto column : out.colwise()) {
      results.emplace_back(column.data(), column.size());
    }
    kernel(columns, results);
    return 0;
  }

  table::Columns data_;
  Kernel value_, slopes_;
};

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw std::runtime_error{otherwise};
  }
}

Expr residual_of(pleach::Factory& nodes, const std::string& equation) {
  const auto is_other_sign = [&](std::size_t at) {
    return equation[at + 1] == '=' || (at != 0 && std::strchr("<>!=", equation[at - 1])) ||
           std::count(equation.data(), &equation[at], '"') % 2 != 0;
  };
  std::size_t sign = equation.find('=');
  while (sign != std::string::npos && is_other_sign(sign)) {
    sign = equation.find('=', sign + 1);
  }
  require(sign != std::string::npos, "the formula needs a left side, as in y = a * x + b");
  // Spaces stand for the left side, so that an error gives the column in the whole text.
  const Expr left = parse(nodes, equation.substr(0, sign));
  return left - parse(nodes, std::string(sign + 1, ' ') + equation.substr(sign + 1));
}

table::Columns read_table(const std::string& path, const table::Texts& names) try {
  const std::ifstream file{path, std::ios::binary};
  require(file.good(), "cannot open it");
  std::ostringstream text;
  text << file.rdbuf();
  return table::read(text.str(), names);
} catch (const std::runtime_error& error) {
  throw std::runtime_error{pleach::printable(path) + ": " + error.what()};
}

// Moves `point` to the least sum of squares, and gives the standard error of each parameter.
VectorXd minimise(Residuals& residuals, VectorXd& point) {
  const int spare = residuals.values() - residuals.inputs();
  require(spare > 0, "the table needs more rows than there are parameters");
  VectorXd left(residuals.values());
  MatrixXd slopes(residuals.values(), residuals.inputs());
  const auto require_finite = [&](const std::string& where) {
    residuals(point, left);
    residuals.df(point, slopes);
    for (int row = 0; row != left.size(); ++row) {
      if (!std::isfinite(left[row]) || !slopes.row(row).allFinite()) {
        throw std::runtime_error{(std::isfinite(left[row]) ? "a slope" : "the formula") +
                                 (" is not finite on row " + std::to_string(row + 1) + where)};
      }
    }
  };
  require_finite(" at the starting values");

  // Short first steps are the safest, but far from the data they may change nothing.
  VectorXd scale, step;
  Eigen::ColPivHouseholderQR<MatrixXd> qr;
  const auto settles = [&](double first_step) {
    Eigen::LevenbergMarquardt<Residuals> solver{residuals};
    solver.setFtol(1e-16);
    solver.setXtol(1e-15);
    solver.setFactor(first_step);
    solver.setMaxfev(10'000);
    solver.minimize(point);
    require_finite(" after some steps");
    scale = slopes.colwise().norm().cwiseMax(1e-300).cwiseInverse();
    step = qr.compute(slopes * scale.asDiagonal()).solve(left);
    return (qr.householderQ().adjoint() * left).head(qr.rank()).norm() <=
           1e-4 * left.norm() + 1e-12 * point.cwiseQuotient(scale).norm();
  };
  require(settles(1) || settles(1e100), "the fit does not settle; try other starting values");
  require(qr.isInjective(), "the data do not determine every parameter; try other starting values");

  // So near the least, rounding hides whether the sum falls. Gauss-Newton steps need not ask.
  for (double limit = 1e-5 * left.norm(); step.norm() < limit; step = qr.solve(left)) {
    limit = 0.9 * step.norm();
    point -= step.cwiseProduct(scale);
    require_finite(" next to the best fit");
    qr.compute(slopes * scale.asDiagonal());
  }

  const MatrixXd inverse = qr.matrixR()
                               .topRows(point.size())
                               .triangularView<Eigen::Upper>()
                               .solve(MatrixXd::Identity(point.size(), point.size()));
  const VectorXd spread = qr.colsPermutation() * inverse.rowwise().norm();
  return spread.cwiseProduct(scale) * left.norm() / std::sqrt(spare);
}

int main(int argc, char** argv) try {
  require(argc > 3, "usage: fit 'y = FORMULA' TABLE PARAMETER=START...");
  pleach::Factory nodes;
  const Expr residual = residual_of(nodes, argv[1]);

  std::vector<Expr> parameters;
  VectorXd point(argc - 3);
  for (const std::string_view given : std::span{argv + 3, argv + argc}) {
    const std::size_t sign = given.find('=');
    const auto start = table::number(given.substr(sign + 1));
    require(sign != given.npos && start, pleach::printable(given) + " is not like a=1.5");
    point[std::ssize(parameters)] = start.value_or(0);
    parameters.push_back(variable(nodes, std::string{given.substr(0, sign)}));
  }

  // Every other name in the formula is a column.
  std::vector<Expr> variables = parameters;
  table::Texts names;
  const pleach::NodeView parts = pleach::post_order(residual);
  for (const Expr& parameter : parameters) {
    require(std::ranges::count(parts, pleach::Ref<>{parameter}) != 0,
            "the formula has no " + to_string(parameter));
  }
  for (const pleach::Ref<>& node : parts) {
    const auto name = pleach::as<Variable>(node);
    if (name && std::find(parameters.begin(), parameters.end(), name) == parameters.end()) {
      variables.emplace_back(name);
      names.push_back(name->name);
    }
  }
  require(!names.empty(), "the formula names no column");

  Residuals residuals{residual, parameters, variables, read_table(argv[2], names)};
  const VectorXd errors = minimise(residuals, point);
  for (int i = 0; i != point.size(); ++i) {
    std::cout << parameters[i] << " = " << std::setprecision(11) << point[i] << " +- "
              << std::setprecision(4) << errors[i] << '\n';
  }
  std::cout << "from " << residuals.values() << " rows\n";
} catch (const std::exception& error) {
  std::cerr << "fit: " << error.what() << '\n';
  return 1;
}
