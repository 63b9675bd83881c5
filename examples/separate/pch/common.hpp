// Parsed once for all the files of the program.
#include <pleach/node.hpp>
