// Optimises the module in a file, or a sample. The passes are in passes.hpp.
#include <pleach/syntax.hpp>

#include "passes.hpp"

#include <fstream>
#include <iostream>
#include <sstream>

namespace {

// { let two = 2; let scale = fn(x, y) x * two + y; let unused = 0; scale(y, x) * scale(y, x) }
constexpr const char* sample = R"(
  %x = Var{"x"}
  %y = Var{"y"}
  %call = Call{Var{"scale"}, [%y, %x]}
  %main = Block{
    [
      Local{Var{"two"}, Num{2}},
      Local{Var{"scale"}, Lambda{[%x, %y], Op{add, Op{mul, %x, Var{"two"}}, %y}}},
      Local{Var{"unused"}, Num{0}},
    ],
    Op{mul, %call, %call},
  }
  Module{{"main": %main}})";

std::string contents(const char* path) {
  std::ostringstream text;
  if (!(text << std::ifstream{path}.rdbuf())) {
    throw pleach::Error{"cannot read a module from " + pleach::to_text(std::string{path})};
  }
  return text.str();
}

}  // namespace

int main(int argc, char** argv) try {
  pleach::Factory nodes;
  const auto source =
      pleach::load_text<optimiser::Module>(nodes, argc > 1 ? contents(argv[1]) : sample);
  const auto result = optimiser::Optimiser{nodes}(source);
  std::cout << pleach::save_text(result);
  return argc > 1 || pleach::is<optimiser::Let>(result->programs.at("main")) ? 0 : 1;
} catch (const pleach::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
