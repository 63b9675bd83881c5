#include <pleach/scalar/detail/compiled/derivative.hpp>
#include <pleach/scalar/detail/compiled/expr.hpp>
#include <pleach/scalar/detail/compiled/gather.hpp>
#include <pleach/scalar/detail/compiled/gradient.hpp>
#include <pleach/scalar/detail/compiled/optimize.hpp>
#include <pleach/scalar/detail/compiled/parse.hpp>
#include <pleach/scalar/detail/compiled/print.hpp>
#include <pleach/scalar/detail/compiled/value.hpp>
