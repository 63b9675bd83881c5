// What the checker keeps from one run to the next. A function takes less time to check than to look
// up, so it stores whole files. Their signatures are stored too: an edit that leaves those as they
// were then reaches no other file, and to check one file needs no other to be parsed.
#pragma once

#include <pleach/persist/results.hpp>

#include "queries.hpp"

namespace language {

inline void declare(pleach::StoredResults& stored) {
  stored.input<Files>("files");
  stored.input<Text>("text");
  stored.query<signatures>("signatures");
  stored.query<check_file>("check_file");
  stored.diagnostic<Diagnostic>("diagnostic");
}

}  // namespace language
