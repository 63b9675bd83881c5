// Ways to see into any graph: as text, as a picture, by who uses what, and by what is wrong with
// it.
#pragma once

#include <pleach/inspect/graphviz.hpp>
#include <pleach/inspect/infix.hpp>
#include <pleach/inspect/text.hpp>
#include <pleach/inspect/uses.hpp>
#include <pleach/inspect/verifier.hpp>
#include <pleach/structure.hpp>
