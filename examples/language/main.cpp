// An editor's view of a small typed language: each edit gives the whole text of a file, and the
// diagnostics that changed are published. Read syntax.hpp, then names.hpp, types.hpp and
// queries.hpp.
#include <pleach/query/subscription.hpp>

#include "queries.hpp"

#include <cstdlib>
#include <future>
#include <iostream>

namespace {

using Strings = std::vector<std::string>;

// What an edit led to.
struct Outcome {
  std::multiset<std::string> checked;  // the functions that were checked again, as "file.function"
  Strings diagnostics;                 // as "file:line: message"

  friend bool operator==(const Outcome&, const Outcome&) = default;
};

class Workspace {
 public:
  explicit Workspace(std::size_t threads = 4) : threads_{engine_, threads} {
    engine_.observe([this](const pleach::QueryCall& call) {
      if (const auto* keys = call.keys<language::check_function>()) {
        const auto& [file, function] = *keys;
        checked_.insert(file + "." + function->name);
      }
    });
    subscription_ = pleach::subscribe_emitted<language::Diagnostic, language::check_program>(
        engine_,
        [this](const pleach::QueryCall& call, const std::vector<language::Diagnostic>& own) {
          published_.push_back(call.text(SIZE_MAX));
          if (own.empty()) {
            shown_.erase(published_.back());
          } else {
            shown_[published_.back()] = own;
          }
        });
  }

  Outcome write(const std::string& file, const std::string& text) {
    files_.insert(file);
    engine_.set<language::Text>(file, text);
    return refresh();
  }

  Outcome replace(const std::string& file, std::string_view before, std::string_view after) {
    std::string text = engine_.get<language::Text>(file);
    return write(file, text.replace(text.find(before), before.size(), after));
  }

  Outcome remove(const std::string& file) {
    files_.erase(file);
    engine_.erase<language::Text>(file);
    return refresh();
  }

  std::size_t size() const { return engine_.size() + nodes_.size(); }

  // The queries whose diagnostics the last edit changed.
  const Strings& published() const { return published_; }

 private:
  Outcome refresh() {
    engine_.set<language::Files>(Strings(files_.begin(), files_.end()));
    published_.clear();
    pleach::notify(engine_);
    std::vector<language::Diagnostic> all;
    for (const auto& [call, own] : shown_) {
      all.insert(all.end(), own.begin(), own.end());
    }
    Strings diagnostics;
    for (const auto& [file, line, message] : language::by_place(std::move(all))) {
      diagnostics.push_back(file + ":" + std::to_string(line) + ": " + message);
    }
    // The engine goes first, because its stale results keep the old nodes alive. Both take time
    // linear in what they hold, so an editor of large programs would collect only when idle.
    engine_.collect();
    nodes_.collect();
    return {std::exchange(checked_, {}), diagnostics};
  }

  pleach::Factory nodes_;
  pleach::Engine engine_{nodes_};
  pleach::Threads threads_;
  std::set<std::string> files_;
  std::multiset<std::string> checked_;
  Strings published_;
  std::map<std::string, std::vector<language::Diagnostic>> shown_;  // by the emitting query
  pleach::Subscription subscription_;
};

void check(bool holds, const char* claim) {
  std::cout << (holds ? "ok: " : "FAILED: ") << claim << '\n';
  if (!holds) {
    std::exit(1);
  }
}

void check(const char* claim, const Outcome& found, const Outcome& wanted) {
  std::cout << "\nchecked " << pleach::to_text(found.checked) << '\n';
  for (const std::string& diagnostic : found.diagnostics) {
    std::cout << diagnostic << '\n';
  }
  check(found == wanted, claim);
}

const std::string shapes = R"(fn area(w: int, h: int): int { w * h }
fn square(side: int): int { area(side, side) }
fn is_small(size: int): bool { size < 10 }
)";

const std::string shop = R"(# What a carpet costs.
fn price(w: int, h: int): int {
  3 * shapes.area(w, h)
}
fn delivery(side: int): int {
  if shapes.is_small(shapes.square(side))
  then 5
  else 20
}
)";

void edit_a_program() {
  Workspace workspace;
  check("at first, every function is checked", workspace.write("shapes", shapes),
        {{"shapes.area", "shapes.square", "shapes.is_small"}, {}});
  check("a new file leaves the others alone", workspace.write("shop", shop),
        {{"shop.price", "shop.delivery"}, {}});

  check("editing a body checks that function alone", workspace.replace("shapes", "w * h", "h * w"),
        {{"shapes.area"}, {}});

  const std::string wrong_type = ": expected bool but found int";
  check("changing a signature checks its callers",
        workspace.replace("shapes", "size: int): bool { size < 10", "size: int): int { size"),
        {{"shapes.is_small", "shop.delivery"}, {"shop:6" + wrong_type}});

  check("a blank line checks nothing, and the diagnostic moves",
        workspace.replace("shop", "  if", "\n  if"), {{}, {"shop:7" + wrong_type}});
  check("so does one above the function", workspace.replace("shop", "fn price", "\nfn price"),
        {{}, {"shop:8" + wrong_type}});

  check(
      "a broken body does not disturb its callers", workspace.replace("shapes", "h * w", "h *"),
      {{"shapes.area"}, {"shapes:1: expected an expression but found `}`", "shop:8" + wrong_type}});

  check("removing a file checks those who called into it", workspace.remove("shapes"),
        {{"shop.price", "shop.delivery"},
         {"shop:4: unknown function `shapes.area`", "shop:8: unknown function `shapes.is_small`",
          "shop:8: unknown function `shapes.square`"}});
}

void change_a_signature_with_many_callers() {
  Workspace workspace;
  workspace.write("shapes", shapes);
  workspace.write("shop", shop);
  const std::string too_many = ": wrong number of arguments: ";
  check("callers are checked in every file, but their own callers are not",
        workspace.replace("shapes", "w: int, h: int): int { w * h", "w: int): int { w * w"),
        {{"shapes.area", "shapes.square", "shop.price"},
         {"shapes:2" + too_many + "`area` takes 1, not 2",
          "shop:3" + too_many + "`shapes.area` takes 1, not 2"}});
}

std::string repeat(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i != times; ++i) {
    result += text;
  }
  return result;
}

void check_text(const char* claim, const std::string& text, const Strings& diagnostics) {
  const Outcome found = Workspace{}.write("a", text);
  check(claim, found, {found.checked, diagnostics});
}

void make_mistakes() {
  check_text("functions may call each other",
             "fn even(n: int): bool { if n < 1 then true else odd(n - 1) }\n"
             "fn odd(n: int): bool { if n < 1 then false else a.even(n - 1) }\n",
             {});
  check_text("unknown names are reported once", "fn f(): bool {\n g(\n x) }\n",
             {"a:2: unknown function `g`", "a:3: unknown name `x`"});
  check_text("so are unknown types", "type a = b\nfn f(x: a,\n y: c): d { x }\n",
             {"a:1: unknown type `b`", "a:3: unknown type `c`", "a:3: unknown type `d`"});
  check_text("and duplicates", "fn f(x: int,\n x: int): int { x }\nfn f(): int { 1 }\n",
             {"a:2: duplicate parameter `x`", "a:3: duplicate function `f`"});
  check_text("equal expressions keep their own lines",
             "fn f(x: bool): int {\n if x\n then f(1) + x\n else x }\n",
             {"a:3: expected bool but found int", "a:3: expected int but found bool",
              "a:4: expected int but found bool"});
  check_text("parsing goes on after an error", "fn f(x: 1)\nfn g(): int { \x01 }\nfn h(",
             {"a:1: expected a type but found `1`", "a:2: expected an expression but found `\\x01`",
              "a:3: expected a name but found the end of the file"});
  check_text("lines may end in CRLF, and the last in nothing",
             "# One\r\nfn f(): int {\r\n  true\r\n} # Four", {"a:3: expected int but found bool"});
  check_text("nesting is bounded", "fn f(): int { " + repeat("(", 10'000),
             {"a:1: the expression is nested too deeply"});
  check_text("but length is not", "fn f(): int { " + repeat("1 + ", 10'000) + "1 }", {});
}

void infer_results() {
  Workspace workspace{1};  // Threads that meet on a cycle would start some checks twice.
  const std::string parity = R"(fn even(n: int) { if n < 1 then true else odd(n - 1) }
fn odd(n: int) { even(n - 1) }
fn main(): bool { odd(7) }
)";
  check("the results of functions that call each other are inferred", workspace.write("a", parity),
        {{"a.even", "a.odd", "a.main"}, {}});
  check("an edit that leaves them as they were checks no caller",
        workspace.replace("a", "true", "false"), {{"a.even"}, {}});
  check("one that changes them does", workspace.replace("a", "false", "0"),
        {{"a.even", "a.odd", "a.main"}, {"a:3: expected bool but found int"}});
  check("a type does not outlast its only source", workspace.replace("a", "then 0", "then odd(0)"),
        {{"a.even", "a.odd", "a.main"},
         {"a:1: cannot infer the result of `even`", "a:2: cannot infer the result of `odd`"}});
}

void follow_aliases() {
  Workspace workspace;
  workspace.write("other", "fn f(): int { true }");
  const std::string standing = "other:1: expected int but found bool";
  check("aliases lead to types",
        workspace.write(
            "a", "type size = count\ntype count = int\ntype area = size\nfn f(x: area) { x + 1 }"),
        {{"a.f"}, {standing}});
  check("each that is recursive is reported where it stands, and its users are not",
        workspace.replace("a", "= int", "= size"),
        {{"a.f"},
         {"a:1: the type `size` is recursive", "a:2: the type `count` is recursive", standing}});
  check(
      workspace.published() == Strings{R"(type_named("a", "count"))", R"(type_named("a", "size"))"},
      "only those two were published");
  workspace.replace("a", "x + 1", "x + 2");
  check(workspace.published().empty(), "and nothing is after an edit that changes none");
}

void type_a_file() {
  Workspace workspace;
  workspace.write("shapes", shapes);
  workspace.write("shop", shop);
  const std::size_t size = workspace.size();

  bool agree = true;
  for (std::size_t length = 0; length <= shapes.size(); ++length) {
    const std::string typed = shapes.substr(0, length);
    Workspace fresh;
    fresh.write("shapes", typed);
    agree &= workspace.write("shapes", typed).diagnostics == fresh.write("shop", shop).diagnostics;
  }
  std::cout << '\n';
  check(agree, "each keystroke gives the diagnostics that a fresh start does");
  check(workspace.size() == size, "and leaves no result or node behind");
}

void hover_during_a_check() {
  std::string large;
  for (int i = 0; i != 2000; ++i) {
    large += "fn f" + std::to_string(i) + "(n: int) { shapes.area(n, n) }\n";
  }
  pleach::Engine engine;
  pleach::Threads threads{engine, 4};
  engine.set<language::Files>(Strings{"shapes", "large"});
  engine.set<language::Text>("shapes", shapes);
  engine.set<language::Text>("large", large);

  auto checking = std::async(std::launch::async, [&] { return language::diagnose(engine); });
  const std::string shown = engine.get<language::hover>("shapes", "is_small");
  check(shown == "(int): bool", "a hover does not wait for the check");

  threads.cancel_all();  // A keystroke does not either.
  engine.set<language::Text>("large", large + "fn g(): bool { f0(1) }");
  checking.wait();
  check(language::diagnose(engine).size() == 1, "the next check carries on from what was done");

  const pleach::Counters before = engine.counters();
  engine.set<language::Text>("large", '\n' + engine.get<language::Text>("large"));
  check(language::diagnose(engine).at(0).line == 2002 && (engine.counters() - before).runs < 5,
        "a blank line atop a file runs a few queries, however long the file is");
}

}  // namespace

int main() {
  edit_a_program();
  change_a_signature_with_many_callers();
  make_mistakes();
  infer_results();
  follow_aliases();
  type_a_file();
  hover_during_a_check();
}
