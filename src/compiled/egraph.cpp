#include <pleach/egraph/detail/compiled/egraph.hpp>
#include <pleach/egraph/detail/compiled/graphviz.hpp>
#include <pleach/egraph/detail/compiled/saturation.hpp>
