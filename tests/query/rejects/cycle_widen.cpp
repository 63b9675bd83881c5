// error: Value widen(const Value& before
#include <pleach/query.hpp>
#include <pleach/query/cycles.hpp>

int depth(pleach::Query&);

template <>
struct pleach::OnCycle<depth> {
  static int initial() { return 0; }
  static int widen(int /*before*/, int next) { return next; }
};

int use(pleach::Engine& engine) { return engine.get<depth>(); }
