// Memoized functions over inputs, recomputed only as far as an edit reaches.
#pragma once

#include <pleach/node.hpp>
#include <pleach/query/call.hpp>
#include <pleach/query/engine.hpp>
#include <pleach/query/errors.hpp>
#include <pleach/query/hold.hpp>
#include <pleach/query/input.hpp>
#include <pleach/query/query.hpp>
#include <pleach/query/settings.hpp>
#include <pleach/query/static.hpp>
#include <pleach/query/world.hpp>
