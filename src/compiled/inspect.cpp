#include <pleach/inspect/detail/compiled/graphviz.hpp>
#include <pleach/inspect/detail/compiled/infix.hpp>
#include <pleach/inspect/detail/compiled/text.hpp>
#include <pleach/inspect/detail/compiled/uses.hpp>
#include <pleach/inspect/detail/compiled/verifier.hpp>
