#include <pleach/rewrite/detail/compiled/by_chunks.hpp>
#include <pleach/rewrite/detail/compiled/normalize.hpp>
#include <pleach/rewrite/detail/compiled/pipeline.hpp>
#include <pleach/rewrite/detail/compiled/rules.hpp>
#include <pleach/rewrite/detail/compiled/scoped.hpp>
#include <pleach/rewrite/detail/compiled/top_down.hpp>
