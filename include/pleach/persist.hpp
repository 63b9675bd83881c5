// Graphs as bytes and as digests, the same on any compiler and machine, and a cache of what is
// compiled from them. Link with pleach-persist. Stored results are in <pleach/persist/results.hpp>.
#pragma once

#include <pleach/persist/cache.hpp>
#include <pleach/persist/digest.hpp>
#include <pleach/persist/key.hpp>
#include <pleach/persist/save.hpp>
#include <pleach/persist/store.hpp>
