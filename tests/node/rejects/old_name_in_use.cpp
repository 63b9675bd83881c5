// error: an old name that no field has now
#include <pleach/node/factory.hpp>

struct Range {
  int low, high;
};
PLEACH_FIELDS(Range, low, high);
PLEACH_RENAMED(Range, high, "low");

int main() { pleach::Factory{}.make<Range>(1, 2); }
