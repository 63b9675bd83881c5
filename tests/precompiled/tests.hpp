// What nearly every test includes. It pays for a program of three files or more.
#include <pleach/node.hpp>
#include <pleach/query.hpp>
#include <pleach/structure.hpp>

#include "support/catch.hpp"
