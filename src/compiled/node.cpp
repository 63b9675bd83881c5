#include <pleach/node/detail/compiled/cursor.hpp>
#include <pleach/node/detail/compiled/dump.hpp>
#include <pleach/node/detail/compiled/edit.hpp>
#include <pleach/node/detail/compiled/path.hpp>
#include <pleach/node/detail/compiled/places.hpp>
#include <pleach/node/detail/compiled/ref.hpp>
#include <pleach/node/detail/compiled/store.hpp>
#include <pleach/node/detail/compiled/views.hpp>
