// Expressions over doubles that read like mathematics, and are evaluated incrementally.
#pragma once

#include <pleach/query.hpp>
#include <pleach/scalar/derivative.hpp>
#include <pleach/scalar/evaluate.hpp>
#include <pleach/scalar/expr.hpp>
#include <pleach/scalar/print.hpp>
#include <pleach/scalar/simplify.hpp>
