// Graphs changed by rules, and rules put together into passes. Nothing is ever mutated.
#pragma once

#include <pleach/query.hpp>
#include <pleach/rewrite/normalize.hpp>
#include <pleach/rewrite/pass.hpp>
#include <pleach/rewrite/patterns.hpp>
#include <pleach/rewrite/pipeline.hpp>
#include <pleach/rewrite/rewrite.hpp>
#include <pleach/rewrite/rules.hpp>
#include <pleach/rewrite/top_down.hpp>
