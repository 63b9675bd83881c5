// The part of the engine that depends on no type of the user's.
#include <pleach/query/detail/compiled/audit.hpp>
#include <pleach/query/detail/compiled/call.hpp>
#include <pleach/query/detail/compiled/cell_type.hpp>
#include <pleach/query/detail/compiled/collect.hpp>
#include <pleach/query/detail/compiled/cycles.hpp>
#include <pleach/query/detail/compiled/diagnostics.hpp>
#include <pleach/query/detail/compiled/engine.hpp>
#include <pleach/query/detail/compiled/errors.hpp>
#include <pleach/query/detail/compiled/facade.hpp>
#include <pleach/query/detail/compiled/fan.hpp>
#include <pleach/query/detail/compiled/hold.hpp>
#include <pleach/query/detail/compiled/journal.hpp>
#include <pleach/query/detail/compiled/parallel.hpp>
#include <pleach/query/detail/compiled/report.hpp>
#include <pleach/query/detail/compiled/subscription.hpp>
#include <pleach/query/detail/compiled/world.hpp>
