#include "tensor/lookahead.hpp"

#include <pleach/query/parallel.hpp>

namespace pleach::tensor {

void Lookahead::foresee(std::vector<Ref<Operation>> pending) {
  while (engine_.threads() > 1 && !pending.empty()) {
    const Ref<Operation> operation = std::move(pending.back());
    pending.pop_back();
    Foreseen& own = foreseen_[operation];
    if (std::exchange(own.is_seen, true)) continue;
    const Needs needs = needs_of_(operation);
    own.is_movable = needs.is_movable;
    for (const Ref<Operation>& source : needs.sources) {
      if (Foreseen& other = foreseen_[source]; !other.is_done) {
        other.readers.push_back(operation);
        ++own.waiting;
        pending.push_back(source);
      }
    }
    if (own.waiting == 0 && own.is_movable) ready_.push_back(operation);
  }
}

void Lookahead::compute_beside(const Ref<Operation>& operation) {
  const auto own = foreseen_.find(operation);
  if (own == foreseen_.end() || own->second.is_done || !own->second.is_movable) return;
  std::vector<Ref<Operation>> together{operation};
  for (; !ready_.empty() && together.size() != engine_.threads(); ready_.pop_front()) {
    const Ref<Operation>& next = ready_.front();
    if (next != operation && !foreseen_.at(next).is_done) together.push_back(next);
  }
  try {
    get_all<compute>(engine_, together);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    return;
  }
  for (const Ref<Operation>& each : together) note_done(each);
}

void Lookahead::note_done(const Ref<Operation>& operation) {
  const auto own = foreseen_.find(operation);
  if (own == foreseen_.end() || std::exchange(own->second.is_done, true)) return;
  for (const Ref<Operation>& reader : own->second.readers) {
    Foreseen& other = foreseen_.at(reader);
    if (--other.waiting == 0 && other.is_movable) ready_.push_back(reader);
  }
}

}  // namespace pleach::tensor
