// What nearly every compiled file includes. Parsing it once halves the time that a library takes.
#include <pleach/node.hpp>
#include <pleach/query.hpp>
#include <pleach/structure.hpp>

#include <filesystem>
#include <numeric>
