// Equality saturation: all that rules can make of some terms at once, and the best of it.
#pragma once

#include <pleach/egraph/egraph.hpp>
#include <pleach/egraph/pass.hpp>
#include <pleach/rewrite.hpp>
