#include "persist/results/emitters.hpp"

namespace pleach::detail::stored {
namespace {

const StandIn::Entry* as_stand_in(const Cells& cells, Id id) {
  return &cells.type(id) == &StandIn::type ? &static_cast<const StandIn::Entry&>(cells[id])
                                           : nullptr;
}

}  // namespace

std::string Emitters::bytes_of(Id id, const Emitted* last, Shelf* shelf) {
  std::vector<const Emitted*> backwards;
  for (; last != nullptr; last = last->earlier) backwards.push_back(last);
  Encoder out;
  for (; !backwards.empty(); backwards.pop_back()) {
    const Emitted& emitted = *backwards.back();
    const Named<DeclaredDiagnostic>* const named = names_.of(emitted.type);
    if (named == nullptr) {
      const std::string type = short_name(emitted.type.info());
      throw Error{"a stored result needs the diagnostic " + type + " that " +
                  graph_.cells.describe(id) + " emits, which is not declared; call diagnostic<" +
                  type + ">(name) on the StoredResults"};
    }
    out.text(named->tag + writer_.item({named->form, named->value(emitted)}, shelf));
  }
  return std::move(out.bytes);
}

bool Emitters::write_emitted(Encoder& out, Id id, Shelf& shelf) {
  const Emitted* const last = graph_.diagnostics.of(id);
  const std::string bytes = bytes_of(id, last, &shelf);
  const std::optional<Digest> digest = last != nullptr ? digest_of(id, *last) : std::nullopt;
  if (!digest || claim(id, *digest) != id) return false;
  const StandIn::Entry* const stand_in = as_stand_in(graph_.cells, id);
  const std::string call =
      stand_in != nullptr ? std::get<std::string>(stand_in->keys) : graph_.cells.describe(id);
  write_step(out, {Step::Kind::emitted, std::string{as_text(*digest)} + call, bytes});
  return true;
}

Id Emitters::holder(const Digest& digest) {
  for (auto [each, end] = holders_.equal_range(digest); each != end; ++each) {
    const Emitted* const last = graph_.diagnostics.of(each->second);
    if (last != nullptr && digest_of(each->second, *last) == digest) return each->second;
  }
  return 0;
}

Id Emitters::stand_in(Id id, const Emitted& last) {
  const std::optional<Digest> digest = digest_of(id, last);
  const Id found = digest ? claim(id, *digest) : id;
  return found != id && as_stand_in(graph_.cells, found) != nullptr ? found : 0;
}

Id Emitters::add_stand_in(Worker& worker, const std::string& call, const Digest& digest,
                          Emitteds& emitted) {
  const auto [id, cell] = StandIn::locate<IfAbsent::add>(worker, StandIn::type, call, digest);
  graph_.diagnostics.make_room(id);
  holders_.emplace(digest, id);
  Emissions list;
  for (std::unique_ptr<Emitted>& each : emitted) list.add(0, *each.release());
  graph_.diagnostics.set(id, list.last());
  list.end(0);
  cell->emits = true;
  return id;
}

void Emitters::survey() {
  known_.clear();
  if (!graph_.diagnostics.in_use()) return;
  graph_.cells.for_each([&](Id id, const Cell&) {
    if (const Emitted* const last = graph_.diagnostics.of(id)) stand_in(id, *last);
  });
}

void Emitters::forget(Id id) noexcept {
  const auto known = known_.extract(id);
  if (!known || !known.mapped().digest) return;
  const auto [first, end] = holders_.equal_range(*known.mapped().digest);
  const auto own = std::find_if(first, end, [&](const auto& each) { return each.second == id; });
  if (own != end) holders_.erase(own);
}

void Emitters::collected() noexcept {
  std::erase_if(holders_,
                [&](const auto& each) { return graph_.diagnostics.of(each.second) == nullptr; });
}

std::optional<Digest> Emitters::digest_of(Id id, const Emitted& last) {
  if (const StandIn::Entry* const stand_in = as_stand_in(graph_.cells, id))
    return std::get<Digest>(stand_in->keys);
  Known& known = known_[id];
  if (known.list == &last) return known.digest;
  try {
    const CellType& type = graph_.cells.type(id);
    Encoder out;
    out.text(type.name());
    out.text(bytes_of(id, &last));
    write_keys(out, type.keys(graph_.cells[id]));
    known = {&last, writer_.sha256(out.bytes)};
  } catch (const Error&) {
    known = {&last,
             std::nullopt};  // That matters only if it turns out to be under a declared query.
  }
  return known.digest;
}

// Returns the holder, which is `id` unless there is another.
Id Emitters::claim(Id id, const Digest& digest) {
  const Id found = holder(digest);
  const auto [first, end] = holders_.equal_range(digest);
  if (found == 0 && std::none_of(first, end, [&](const auto& each) { return each.second == id; })) {
    holders_.emplace(digest, id);
  }
  return found != 0 ? found : id;
}

// Of an undeclared query's keys, the engine knows only how to print them.
void Emitters::write_keys(Encoder& out, AnyValue keys) {
  if (keys.form->shape == Shape::handle) return out.text(writer_.item(keys));
  if (keys.form->rules().holds == Holds::nothing) {
    Printer printer;
    keys.print(printer);
    const std::string text = std::move(printer).finish();
    if (text == '<' + short_name(*keys.form->type) + '>') throw Error{"a key has no text"};
    return out.text(text);
  }
  AnyParts parts{keys};
  out.count(parts.tag());
  for (std::size_t index = 0; index != parts.size(); ++index) write_keys(out, parts[index]);
}

}  // namespace pleach::detail::stored
