// Immutable, interned nodes: handles to them, the factory that makes them, and ways to read them.
#pragma once

// This comes first, so that an error in it has a short trail of includes.
#include <pleach/reflect.hpp>
// The layer itself.
#include <pleach/node/cursor.hpp>
#include <pleach/node/dump.hpp>
#include <pleach/node/extern.hpp>
#include <pleach/node/factory.hpp>
#include <pleach/node/identity.hpp>
#include <pleach/node/match.hpp>
#include <pleach/node/operators.hpp>
#include <pleach/node/path.hpp>
#include <pleach/node/rebuild.hpp>
#include <pleach/node/ref.hpp>
#include <pleach/node/views.hpp>
