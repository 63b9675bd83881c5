// What Pleach costs to compile, under g++ -O0: the opening example, many node types, and a pass.
#include "harness.hpp"

#include <filesystem>
#include <fstream>

namespace compile {

using Seconds = std::chrono::duration<double>;

const std::filesystem::path source_root = PLEACH_SOURCE_ROOT;
const std::filesystem::path build_folder = PLEACH_BENCH_FOLDER;

Seconds time_file(const std::filesystem::path& file, const std::string& flag = "-O0") {
  const auto start = std::chrono::steady_clock::now();
  bench::output_of({"g++", "-std=c++20", flag, "-I", source_root / "include", "-c", file, "-o",
                    build_folder / "compiled.o"});
  return std::chrono::steady_clock::now() - start;
}

Seconds time_text(const std::string& text, const std::string& flag = "-O0") {
  const std::filesystem::path file = build_folder / "compiled.cpp";
  std::ofstream{file} << text;
  return time_file(file, flag);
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

// `T0, T1` and so on, each after `prefix`.
std::string listed(int types, const std::string& prefix) {
  std::string names;
  for (int i = 0; i != types; ++i) {
    names += (i == 0 ? "" : ", ") + prefix + "T" + std::to_string(i);
  }
  return names;
}

// So many node types, each of which can hold any other.
std::string declarations(int types) {
  std::string text = "using Expr = pleach::Ref<" + listed(types, "struct ") + ">;\n";
  for (int i = 0; i != types; ++i) {
    const std::string type = "T" + std::to_string(i);
    text += "struct " + type + " { int number; Expr child; };\n";
    text += "PLEACH_FIELDS(" + type + ", number, child);\n";
  }
  return text;
}

// A file that makes and reads each of them.
std::string language(int types) {
  std::string uses;
  for (int i = 0; i != types; ++i) {
    const std::string type = "T" + std::to_string(i);
    uses += "  e = nodes.make<" + type + ">(sum, e);\n";
    uses += "  sum += pleach::as<" + type + ">(e)->number;\n";
  }
  return "#include <pleach/node.hpp>\n" + declarations(types) +
         "int use(pleach::Factory& nodes, Expr e, int sum) {\n" + uses + "  return sum;\n}\n";
}

// One of many files over a language of so many types. It has a case for the first `cases` of them,
// each of which makes a node.
std::string pass_file(const std::string& header, int types, int cases) {
  std::string text = "#include <pleach/" + header + ">\n" + declarations(types) +
                     "PLEACH_EXTERN_NODE(" + listed(types, "") + ");\n" +
                     "Expr pass(const Expr& e) {\n  return pleach::match(e,\n";
  for (int i = 0; i != cases; ++i) {
    const std::string type = "T" + std::to_string(i);
    text += "[&](const " + type + "& n) -> Expr { return e.factory().make<" + type +
            ">(n.number + 1, pass(n.child)); },\n";
  }
  return text + "[](const Expr& other) { return other; });\n}\n";
}

void add_passes(const std::string& header) {
  const std::string name = "compile/pass/" + header;
  const auto add = [&](const std::string& suffix, int types, int cases) {
    bench::add(name + suffix, [=](bench::Trial& trial) {
      trial.took(1, time_text(pass_file(header, types, cases)));
    });
  };
  add("/1_type", 1, 1);
  add("/40_types", 40, 1);
  add("/40_cases", 40, 40);
  bench::report("compile a pass over 40 extern types, with " + header + ": times the cost over one",
                "ns", name + "/40_types", name + "/1_type", {.at_most = 1.3});
  bench::report("the same, with a case for each", "ns", name + "/40_cases", name + "/1_type",
                {.at_most = 1.3});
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
  bench::add("compile/opening_compiled", [](bench::Trial& trial) {
    trial.took(1, time_file(source_root / "examples/opening/main.cpp", "-DPLEACH_COMPILED"));
  });
  add_passes("pleach.hpp");
  add_passes("node.hpp");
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
                "compile/opening", "compile/includes", {.at_most = 4});
  bench::report("the same, with PLEACH_COMPILED", "ns", "compile/opening_compiled",
                "compile/includes", {.at_most = 2.5});
  bench::report("compile one of 200 node types: times the cost of one of 20", "ns",
                "compile/200_types", "compile/20_types", {.at_most = 1.5});
  bench::report("the same, without what the first of the 20 costs", "ns", "compile/200_types",
                "compile/19_more_types");
}};

}  // namespace compile
