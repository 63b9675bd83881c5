#include <pleach/structure/detail/compiled/compare.hpp>
#include <pleach/structure/detail/compiled/order.hpp>
#include <pleach/structure/detail/compiled/strip.hpp>
#include <pleach/structure/detail/compiled/variables.hpp>
