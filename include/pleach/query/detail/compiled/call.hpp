#pragma once

#include <pleach/query/call.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE std::vector<QueryCall> CycleError::calls() const {
  std::vector<QueryCall> all;
  if (calls_ != nullptr) {
    for (const detail::CallCopies::Copy& copy : *calls_) {
      all.push_back(detail::call_of(*copy.type, *copy.cell));
    }
  }
  return all;
}

}  // namespace pleach
