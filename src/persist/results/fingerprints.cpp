#include "persist/results/fingerprints.hpp"

namespace pleach::detail::stored {

std::string Fingerprints::address(Id id, Shelf* shelf) {
  const Named<DeclaredCell>& named = *names_.of(id);
  return named.tag + item(id, {named.keys, named.type->keys(graph_.cells[id]).address}, shelf);
}

std::string Fingerprints::value(Id id, Shelf* shelf) {
  return item(id, names_.of(id)->value(graph_.cells[id]), shelf);
}

std::string Fingerprints::item(Id id, AnyValue part, Shelf* shelf) {
  try {
    return writer_.item(part, shelf);
  } catch (const LimitError&) {
    throw;
  } catch (const Error& error) {
    throw Error{"stored results need the keys and value of " + graph_.cells.describe(id) +
                ", but " + error.what()};
  }
}

bool Fingerprints::has(Id id) const {
  return graph_.cells[id].has_value() || graph_.cells.type(id).is_input() ||
         (is_dropped(graph_.cells, id) && notes_.contains(id));
}

void Fingerprints::will_run(Id id) noexcept {
  if (graph_.cells[id].state() != State::clean || !is_dropped(graph_.cells, id)) forget(id);
}

void Fingerprints::write_read(Encoder& out, Id id, Shelf& shelf) {
  Note& note = note_of(id);
  if (note.address.empty()) note.address = address(id, &shelf);
  write_step(out, {graph_.cells.type(id).is_input() ? Step::Kind::input : Step::Kind::query,
                   note.address, note.fingerprint});
}

void Fingerprints::closing() noexcept {
  for (const Id id : supposed_) forget(id);
  supposed_.clear();
}

Fingerprints::Note& Fingerprints::note_of(Id id) {
  if (const auto known = notes_.find(id); known != notes_.end()) return known->second;
  return add(id, graph_.cells[id].has_value() ? writer_.fingerprint(value(id)) : "");
}

Fingerprints::Note& Fingerprints::add(Id id, std::string fingerprint) {
  if (graph_.scenarios.is_open()) supposed_.push_back(id);
  return notes_[id] = {std::move(fingerprint)};
}

}  // namespace pleach::detail::stored
