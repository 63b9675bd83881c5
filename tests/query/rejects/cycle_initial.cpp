// error: Value initial(keys...)
#include <pleach/query.hpp>
#include <pleach/query/cycles.hpp>

int depth(pleach::Query&, const std::string&);

template <>
struct pleach::OnCycle<depth> {
  static int initial() { return 0; }
};

int use(pleach::Engine& engine) { return engine.get<depth>("a"); }
