#include "persist/results/replay.hpp"

#include <pleach/query/detail/cycles/knots.hpp>
#include <pleach/query/detail/fan.hpp>

namespace pleach::detail::stored {

using Kind = Step::Kind;

// Results of one call take the same steps up to the first value that differs. So trying one after
// another reads nothing that the query itself would not.
Verdict Replay::restore(Worker& worker, const DeclaredCell& declared, Cell& cell,
                        const Digest& key) {
  Verdict first{Search::absent};
  for (std::size_t layer = 0; layer != shelf_.layers.size(); ++layer) {
    std::vector<std::string> results = shelf_.results(layer, key);
    for (std::size_t index = 0; index != results.size(); ++index) {
      const Verdict verdict = unless_unreadable(
          worker, [&] { return try_result(worker, declared, cell, result_in(results[index])); });
      if (verdict.outcome == Search::restored) {
        const std::size_t lacking = index != 0 ? layer + 1 : layer;  // where it is not the newest
        if (lacking != 0) shelf_.outbox.add(key, std::move(results[index]), lacking, false);
        return verdict;
      }
      worker.frames.forget_reads();
      if (first.outcome == Search::absent) first = verdict;
    }
  }
  return first;
}

// Once the value is accepted, what fails is the end of a run.
Verdict Replay::try_result(Worker& worker, const DeclaredCell& declared, Cell& cell,
                           const Result& result) {
  note(worker, {Marker::locate<IfAbsent::add>(worker, Marker::type), &Marker::type});
  const Verdict verdict = follow(worker, result.steps);
  if (verdict.outcome != Search::restored) return verdict;
  Emitteds emitted = read_diagnostics(result.diagnostics);
  bool is_accepted = false;
  try {
    reader.read(result.value, [&](Decoder& in) {
      declared.restore(worker, cell, in, [&] {
        require_end(in);
        is_accepted = true;
        for (std::unique_ptr<Emitted>& each : emitted) {
          will_emit(worker);
          add_emitted(worker, *each.release());
        }
      });
    });
    fingerprints_.set(worker.frames.top().cell, result.value);
  } catch (...) {
    if (is_accepted) doom_all(worker);
    throw;
  }
  return verdict;
}

Verdict Replay::follow_bundle(Worker& worker, std::string_view link) {
  return unless_unreadable(worker, [&] {
    const std::optional<Link> place = link_in(link);
    const std::string bytes = place ? shelf_.blob(*place) : "";
    if (!bytes.starts_with(bundle_mark)) Decoder::refuse("a bundle is malformed");
    return follow(worker, std::string_view{bytes}.substr(1));
  });
}

// A leaf's `from_bytes` may throw anything.
template <class Work>
Verdict Replay::unless_unreadable(Worker& worker, const Work& work) {
  try {
    return work();
  } catch (const Missing&) {
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    if (worker.failures.is_doomed()) throw;
    const auto call = [&] {
      const Locked locked{graph_.entrance};
      return graph_.cells.describe(worker.frames.top().cell);
    };
    shelf_.complain(error.what() + (" (in " + call() + ")"));
  }
  return {Search::unreadable};
}

Verdict Replay::follow(Worker& worker, std::string_view steps) {
  Verdict verdict;
  for (Decoder in{steps}; !in.at_end() && verdict.outcome == Search::restored;) {
    switch (const Step step = read_step(in); step.kind) {
      case Kind::bundle:
      case Kind::silent:
        verdict = follow_link(worker, step);
        break;
      case Kind::emitted:
        verdict = follow_emitted(worker, step);
        break;
      case Kind::fork:
        verdict = follow_fan(worker, in);
        break;
      default:
        verdict = compare(worker, locate(worker, step), step.detail);
    }
  }
  return verdict;
}

Verdict Replay::follow_fan(Worker& worker, Decoder& in) {
  std::vector<Place> places;
  std::vector<std::pair<Source, std::string_view>> reads;
  for (Step step = read_step(in); step.kind != Kind::join; step = read_step(in)) {
    if (step.kind != Kind::query) Decoder::refuse("a fan is malformed");
    places.push_back(reads.emplace_back(locate(worker, step), step.detail).first);
  }
  const Fan fan{worker, places};
  for (const auto& [source, fingerprint] : reads) {
    const Verdict verdict = compare(worker, source, fingerprint);
    if (verdict.outcome != Search::restored) return verdict;
  }
  return {};
}

Verdict Replay::follow_link(Worker& worker, const Step& step) {
  const CellType& type =
      step.kind == Kind::silent ? Bundle<Purpose::silent>::type : Bundle<Purpose::stored>::type;
  const Place place = BundleSignature::locate<IfAbsent::add>(worker, type, std::string{step.what});
  return read(worker, {place, &type})
             ? static_cast<const BundleSignature::Entry*>(place.cell)->value
             : Verdict{Search::unreadable};
}

// The steps so far show that the call would be made, and would emit the same. To read one on a
// cycle would bring the diagnostics of all its members, in another order.
Verdict Replay::follow_emitted(Worker& worker, const Step& step) {
  Decoder what{step.what};
  const Digest digest = read_digest(what);
  Emitteds emitted = read_diagnostics(step.detail);
  if (emitted.empty()) Decoder::refuse("a call has no diagnostics");
  const Locked locked{graph_.entrance};
  Id id = emitters_.holder(digest);
  if (id == 0)
    id = emitters_.add_stand_in(worker, std::string{step.what.substr(sizeof digest)}, digest,
                                emitted);
  Cell& cell = graph_.cells[id];
  const Source source{{id, &cell}, &graph_.cells.type(id)};
  cell.state() == State::clean && !cell.active ? note(worker, source) : void(read(worker, source));
  const bool holds = emitters_.holder(digest) != 0 && Knots{graph_}.of(cell) == 0;
  return holds ? Verdict{} : Verdict{Search::outdated, id};
}

// No step names an overruled query; see `ResultKeeper::solved`.
Verdict Replay::compare(Worker& worker, const Source& source, std::string_view fingerprint) {
  const bool is_same = read(worker, source) && fatally(worker, [&] {
                         const Locked locked{graph_.entrance};
                         return !Knots{graph_}.is_overruled(*source.cell) &&
                                fingerprints_.of(source.id) == fingerprint;
                       });
  return is_same ? Verdict{} : Verdict{Search::outdated, source.id};
}

void Replay::note(Worker& worker, const Source& source) {
  before_read(worker);
  note_read(worker, source.id);
  if (source.type->sized) lend_to_reader(worker, source.id);
}

// Returns false if a query throws. The engine remembers that for the real run, which reads it too.
bool Replay::read(Worker& worker, const Source& source) {
  note(worker, source);
  if (source.type->is_input()) return true;
  try {
    read_query(worker, source);
    return true;
  } catch (...) {
    if (worker.failures.is_doomed()) throw;
    return false;
  }
}

Replay::Source Replay::locate(Worker& worker, const Step& step) {
  Decoder address{step.what};
  const DeclaredCell& declared = names_.read_cell(address);
  if (step.kind != (declared.type->is_input() ? Kind::input : Kind::query))
    Decoder::refuse("a step is malformed");
  Place place{};
  reader.read(step.what.substr(name_size), [&](Decoder& in) {
    place = declared.locate(worker, in);
    require_end(in);
  });
  return {place, declared.type};
}

Emitteds Replay::read_diagnostics(std::string_view bytes) {
  Emitteds emitted;
  for (Decoder all{bytes}; !all.at_end();) {
    const std::string_view named = all.text();
    Decoder name{named};
    const DeclaredDiagnostic& declared = names_.read_diagnostic(name);
    reader.read(named.substr(name_size), [&](Decoder& in) {
      emitted.push_back(declared.read(in));
      require_end(in);
    });
  }
  return emitted;
}

}  // namespace pleach::detail::stored
