// What Pleach costs to compile, under g++ -O0: the opening example, and many node types.
#include "harness.hpp"

#include <filesystem>
#include <fstream>

namespace compile {

using Seconds = std::chrono::duration<double>;

const std::filesystem::path source_root = PLEACH_SOURCE_ROOT;
const std::filesystem::path build_folder = PLEACH_BENCH_FOLDER;

Seconds time_file(const std::filesystem::path& file, const std::string& level = "-O0") {
  const auto start = std::chrono::steady_clock::now();
  bench::output_of({"g++", "-std=c++20", level, "-I", source_root / "include", "-c", file, "-o",
                    build_folder / "compiled.o"});
  return std::chrono::steady_clock::now() - start;
}

Seconds time_text(const std::string& text, const std::string& level = "-O0") {
  const std::filesystem::path file = build_folder / "compiled.cpp";
  std::ofstream{file} << text;
  return time_file(file, level);
}

constexpr const char* usual_includes = R"(
#include <boost/hana.hpp>
#include <string>
#include <vector>
#include <unordered_map>
#include <functional>
#include <memory>
)";

constexpr const char* node_with_a_map = R"(
#include <pleach/node.hpp>
struct Module { std::unordered_map<std::string, pleach::Ref<Module>> parts; };
PLEACH_FIELDS(Module, parts);
pleach::Ref<Module> make(pleach::Factory& nodes, const Module& module) { return nodes.make(module); }
)";

// A language of so many node types, each of which can hold any other.
std::string language(int types) {
  std::string names;
  std::string definitions;
  for (int i = 0; i != types; ++i) {
    const std::string type = "T" + std::to_string(i);
    names += (i == 0 ? "struct " : ", struct ") + type;
    definitions += "struct " + type + " { int number; Expr child; };\n";
    definitions += "PLEACH_FIELDS(" + type + ", number, child);\n";
  }
  std::string uses;
  for (int i = 0; i != types; ++i) {
    const std::string type = "T" + std::to_string(i);
    uses += "  e = nodes.make<" + type + ">(sum, e);\n";
    uses += "  sum += pleach::as<" + type + ">(e)->number;\n";
  }
  return "#include <pleach/pleach.hpp>\nusing Expr = pleach::Ref<" + names + ">;\n" + definitions +
         "int use(pleach::Factory& nodes, Expr e, int sum) {\n" + uses + "  return sum;\n}\n";
}

template <int Types, int Fewer>
void each_type(bench::Trial& trial) {
  trial.took(Types - Fewer, time_text(language(Types)) - time_text(language(Fewer)));
}

const bench::Suite suite{[] {
  bench::add("compile/includes",
             [](bench::Trial& trial) { trial.took(1, time_text(usual_includes)); });
  bench::add("compile/opening", [](bench::Trial& trial) {
    trial.took(1, time_file(source_root / "examples/opening/main.cpp"));
  });
  bench::add("compile/20_types", each_type<20, 0>);
  bench::add("compile/19_more_types", each_type<20, 1>);
  bench::add("compile/200_types", each_type<200, 0>);
  bench::add("compile/map",
             [](bench::Trial& trial) { trial.took(1, time_text(node_with_a_map, "-O1")); });
  bench::add("compile/map_checked", [](bench::Trial& trial) {
    trial.took(1, time_text(std::string{"#define _GLIBCXX_DEBUG"} + node_with_a_map, "-O1"));
  });
  bench::report("compile a node with a map at -O1: times the cost without _GLIBCXX_DEBUG", "ns",
                "compile/map_checked", "compile/map", {.at_most = 2});
  bench::report("compile the opening example: times the cost of the usual includes", "ns",
                "compile/opening", "compile/includes", {.at_most = 2.5});
  bench::report("compile one of 200 node types: times the cost of one of 20", "ns",
                "compile/200_types", "compile/20_types", {.at_most = 1.5});
  bench::report("the same, without what the first of the 20 costs", "ns", "compile/200_types",
                "compile/19_more_types");
}};

}  // namespace compile
