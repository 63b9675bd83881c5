// error: a query is a plain function whose first parameter is pleach::Query&
#include <pleach/query.hpp>

int twice(int number) { return 2 * number; }

int use(pleach::Engine& engine) { return engine.get<twice>(1); }
