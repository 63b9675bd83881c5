#include <pleach/reflect/detail/compiled/print.hpp>
#include <pleach/reflect/detail/compiled/printer.hpp>
