#include <pleach/syntax/detail/compiled/syntax.hpp>
