// Immutable sequences and maps that are cheap to edit, and whose equal contents are one node. See
// docs/collections.md.
#pragma once

#include <pleach/collections/changes.hpp>
#include <pleach/collections/fold.hpp>
#include <pleach/collections/map.hpp>
#include <pleach/collections/seq.hpp>
