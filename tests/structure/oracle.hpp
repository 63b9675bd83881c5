// The naive way to do everything: by recursion over terms as trees, with de Bruijn indices.
#pragma once

#include "language.hpp"

#include <map>
#include <random>

namespace lambda {

// Text that is the same just for structurally equal terms.
class Canon {
 public:
  explicit Canon(pleach::Compare options = {}) : options_{options} {}

  // Writes `value` for the free `name`, as if no binder outside it could see it.
  Canon& substituting(std::string name, Term value) {
    values_[std::move(name)] = std::move(value);
    return *this;
  }

  std::vector<std::string> free;  // in order of first use
  bool has_open_def = false, puts_term_in_def = false;

  struct Binder {
    std::string name;
    bool shadows;
  };
  std::vector<Binder> binders;

  std::string operator()(const Term& term) {
    return pleach::match(
        term, [&](const Num& n) { return std::to_string(n.value); },
        [&](const Var& n) { return occurrence(n, Role::use); },
        [&](const Op& n) { return n.name + list(n.operands); },
        [&](const Fn& n) {
          return scoped("fn", [&] {
            const std::string params = list(n.params, Role::bind);
            return params + (*this)(n.body);
          });
        },
        [&](const Let& n) {
          const std::string value = (*this)(n.value);
          return scoped("let " + value, [&] {
            const std::string var = occurrence(*n.var, Role::bind);
            return var + (*this)(n.body);
          });
        },
        [&](const Block& n) { return scoped("block", [&] { return list(n.statements); }); },
        [&](const Assign& n) {
          const std::string value = (*this)(n.value);
          return "set(" + value + occurrence(*n.var, Role::def) + ")";
        },
        [&](const Declare& n) {
          const std::string value = (*this)(n.value);
          return "declare(" + value + occurrence(*n.var, open_ != 0 ? Role::bind : Role::def) + ")";
        },
        [&](const Dim& n) { return "dim" + occurrence(*n.var, Role::def); },
        [&](const Loop& n) {
          const std::string stop = (*this)(n.stop);
          const std::string inner = scoped("loop " + stop, [&] {
            const std::string index = occurrence(*n.index, Role::bind);
            return index + (*this)(n.body);
          });
          return inner + list(n.results, Role::def);
        },
        [&](const Draw& n) { return "draw" + number(draws_, n.id); },
        [&](const Probe& n) { return "probe" + list(n.parts); });
  }

 private:
  enum class Role { use, bind, def };

  template <class T>
  static std::string number(std::vector<T>& seen, const T& item) {
    if (std::find(seen.begin(), seen.end(), item) == seen.end()) {
      seen.push_back(item);
    }
    return std::to_string(std::find(seen.begin(), seen.end(), item) - seen.begin());
  }

  template <class Body>
  std::string scoped(const std::string& head, Body body) {
    const std::size_t outer = bound_.size();
    ++open_;
    const std::string text = body();
    --open_;
    bound_.resize(outer);
    return head + "{" + text + "}";
  }

  std::string list(const Terms& terms) {
    std::string text = "(";
    for (const Term& term : terms) {
      text += (*this)(term) + ";";
    }
    return text + ")";
  }

  std::string list(const Variables& variables, Role role) {
    std::string text = "(";
    for (const Variable& variable : variables) {
      text += occurrence(*variable, role);
    }
    return text + ")";
  }

  std::string occurrence(const Var& var, Role role) {
    const std::string type = options_.variable_fields && var.type ? (*this)(*var.type) : "";
    const auto binder = std::find(bound_.rbegin(), bound_.rend(), var.name);
    if (role == Role::bind || (role == Role::def && open_ != 0 && binder == bound_.rend())) {
      binders.push_back({var.name, binder != bound_.rend()});
      bound_.push_back(var.name);
      return "<" + type + ":new>";
    }
    if (binder != bound_.rend()) {
      return "<" + type + ":#" + std::to_string(binder - bound_.rbegin()) + ">";
    }
    has_open_def = has_open_def || role == Role::def;
    if (const auto value = values_.find(var.name); value != values_.end()) {
      puts_term_in_def = puts_term_in_def || (role == Role::def && !pleach::is<Var>(value->second));
      Canon apart{options_};
      std::swap(apart.draws_, draws_);
      std::string text = apart(value->second);
      std::swap(apart.draws_, draws_);
      return text;
    }
    const std::string position = number(free, var.name);
    return "<" + type + ":" + (options_.map_free_variables ? position : var.name) + ">";
  }

  pleach::Compare options_;
  std::vector<std::string> bound_;
  std::vector<pleach::Identity> draws_;
  int open_ = 0;
  std::map<std::string, Term> values_;
};

// Terms with few names and much sharing. One `shape` with several `names` gives terms that differ
// only in their names, so that many are equal and the rest differ subtly.
struct Recipe {
  unsigned shape, names;
  int steps = 14;
  bool typed = true;
};

inline Term random_term(const Writer& w, const Recipe& recipe) {
  std::mt19937 shape{recipe.shape};
  std::mt19937 base{recipe.shape + 1};
  std::mt19937 names{recipe.names};
  const unsigned rotation = names() % 4 == 0 ? 1 : 0;
  const unsigned distinct = 2 + shape() % 3;
  const auto name = [&] {
    const auto usual = static_cast<unsigned>(base()) % distinct + rotation;
    return std::string(1, static_cast<char>('a' + (names() % 8 == 0 ? names() : usual) % distinct));
  };
  struct Sized {
    Term term;
    std::size_t size;  // as a tree
  };
  std::vector<Sized> pool{{w.num(1), 1}};
  if (shape() % 2 == 0) {
    Variables wide = w.many("w", 63 + static_cast<int>(shape() % 3));
    wide.push_back(w.var(name()));
    pool.push_back({w.all_of(wide), 8});
  }
  std::size_t size = 0;
  const auto part = [&] {
    const Sized& recent = pool[pool.size() - 1 - shape() % std::min<std::size_t>(pool.size(), 3)];
    const Sized& chosen = size + recent.size > 400 ? pool[0] : recent;
    size += chosen.size;
    return chosen.term;
  };
  const auto variable = [&] {
    const bool typed = shape() % 5 == 0 && recipe.typed;
    const std::optional<Term> type = typed ? std::optional{part()} : std::nullopt;
    const int line = static_cast<int>(names() % 2);
    return w.var(name(), type, line);
  };
  const auto either = [&] { return shape() % 3 == 0 ? Term{variable()} : part(); };
  // Braces fix the order in which the generators are drawn from.
  const std::array<std::function<Term()>, 12> forms{
      [&] {
        return w.tuple({either(), either()});
      },
      [&] {
        return w.tuple({part(), either(), part()});
      },
      [&] {
        return w.nodes.make(Fn{{variable()}, either()});
      },
      [&] {
        return w.nodes.make(Fn{{variable(), variable()}, part()});
      },
      [&] {
        return w.nodes.make(Let{variable(), either(), part()});
      },
      [&] {
        return w.block({part(), either(), part()});
      },
      [&] {
        return w.nodes.make(Assign{variable(), either()});
      },
      [&] {
        return w.tuple({w.dim(variable()), either()});
      },
      [&] {
        return w.nodes.make(Loop{either(), variable(), part(), {variable()}});
      },
      [&] {
        return w.tuple({w.draw(name()), either()});
      },
      [&] {
        return w.nodes.make(Declare{variable(), either()});
      },
      [&] {
        return w.block({w.nodes.make(Declare{variable(), either()}), part(), either()});
      }};
  const std::size_t kinds = shape() % 3 == 0 ? 5 : forms.size();
  for (int step = 0; step != recipe.steps; ++step) {
    size = 1;
    Term term = forms[shape() % kinds]();
    pool.push_back({std::move(term), size});
  }
  return pool.back().term;
}

}  // namespace lambda
