#include "persist/results/abridger.hpp"

#include <unordered_set>

namespace pleach::detail::stored {
namespace {

using Kind = Step::Kind;

// A list with more steps, or a query with more diagnostics, is a bundle.
constexpr std::size_t most_inline = 16;

// The members of a cycle times the steps of each, where each needs an order of its own.
constexpr std::uint64_t most_cycle_steps = 1U << 18U;

std::size_t count_of(const Emitted* last) {
  std::size_t count = 0;
  for (; last != nullptr; last = last->earlier) ++count;
  return count;
}

}  // namespace

std::optional<std::string> Abridger::steps_of(Id query) {
  std::vector<Visit> path{{query}};
  try {
    return walk(path);
  } catch (...) {
    for (const Visit& visit : path) forget(visit.cell);  // The next try is to meet the error too.
    throw;
  }
}

// Queries that failed on a loop read each other, and so meet a list that is not whole.
std::optional<std::string> Abridger::walk(std::vector<Visit>& path) {
  for (;;) {
    if (const Id next = first_unlisted(path.back(), path.front().cell)) {
      make_room(path);
      if (graph_.cells[next].state() != State::clean || !lists_.try_emplace(next).second)
        return std::nullopt;
      path.push_back({next});
    } else if (path.size() == 1 && path.back().sources) {
      return bytes_of(joined(*path.back().sources));
    } else if (path.back().sources && finish(path.back())) {
      path.pop_back();
    } else {
      return std::nullopt;
    }
  }
}

// The next cell whose list this one needs, or 0.
Id Abridger::first_unlisted(Visit& visit, Id query) {
  if (!visit.is_open) {
    const Id knot = knots_.of(graph_.cells[visit.cell]);
    if (knot != 0 && !is_listed(knot)) return knot;
    visit.sources = knot != 0 ? sources_on_cycle(visit.cell, knot) : sources_of(visit.cell);
    visit.is_open = true;
  }
  for (; visit.sources && visit.next != visit.sources->size(); ++visit.next) {
    Need& need = (*visit.sources)[visit.next];
    if (need.kind) continue;
    if (is_read_directly(need.cell, query)) {
      need.kind = graph_.cells.type(need.cell).is_input() ? Kind::input : Kind::query;
    } else if (!is_listed(need.cell)) {
      return need.cell;
    }
  }
  return 0;
}

bool Abridger::is_listed(Id id) const {
  const auto found = lists_.find(id);
  return found != lists_.end() && found->second.is_whole;
}

bool Abridger::is_read_directly(Id id, Id query) {
  if (names_.of(id) != nullptr) {
    return graph_.cells[id].state() == State::clean && fingerprints_.has(id) &&
           !knots_.is_overruled(graph_.cells[id]);
  }
  if (const CellType& type = graph_.cells.type(id);
      type.is_input() && type.purpose == Purpose::shown) {
    throw Error{"the stored query " + graph_.cells.describe(query) + " depends on the input " +
                graph_.cells.describe(id) + ", which is not declared; call input<" + type.name() +
                ">(name) on the StoredResults"};
  }
  return false;
}

// The reads of a knot are in an order of their own, in which a fan means nothing.
std::vector<Abridger::Need> Abridger::sources_of(Id id) const {
  const bool has_fans = !graph_.cells.type(id).is_knot();
  std::vector<Need> sources;
  graph_.edges.for_each_read(graph_.cells[id], [&](Id source) {
    const Purpose purpose = graph_.cells.type(source).purpose;
    if (purpose != Purpose::fork && purpose != Purpose::join)
      return sources.push_back({{}, source});
    if (has_fans) sources.push_back({purpose == Purpose::fork ? Kind::fork : Kind::join});
  });
  return sources;
}

// What the last runs read and emitted, in the order in which they would from `entry`, and then
// what all rounds read. That is how the engine re-checks a cycle; see `Knots::enter`.
std::optional<std::vector<Abridger::Need>> Abridger::sources_on_cycle(Id entry, Id knot) const {
  const Cells& cells = graph_.cells;
  const Tie* const tie = knots_.tie_of(knot);
  if (tie == nullptr) return std::nullopt;
  std::vector<Need> sources;
  if (!lists_.at(knot).is_plain || cells[entry].emits) {
    struct Member {
      Id cell, edge;
    };
    const std::uint64_t allowed = tie->head == entry ? UINT64_MAX : most_cycle_steps / tie->members;
    IdSet seen;
    std::vector<Member> path;
    const auto reach = [&](Id source) {
      if (knots_.of(cells[source]) != knot) return sources.push_back({{}, source});
      if (seen.insert(source))
        path.push_back({source, graph_.edges[cells[source].reads].next_read});
    };
    reach(entry);
    for (std::uint64_t steps = 0; !path.empty(); ++steps) {
      if (steps == allowed) return std::nullopt;
      if (const auto [member, edge] = path.back(); edge != 0) {
        path.back().edge = graph_.edges[edge].next_read;
        reach(graph_.edges[edge].source);
      } else if (path.pop_back(); graph_.diagnostics.of(member) != nullptr) {
        sources.push_back({Kind::emitted, member});
      }
    }
  }
  sources.push_back({{}, knot});
  return sources;
}

// A fan lasts only if all of it is read directly, since a list's later reads hang on its earlier.
Abridger::List Abridger::joined(const std::vector<Need>& sources) const {
  List list;
  std::vector<Need>& needs = list.needs;
  std::unordered_set<std::uint64_t> seen;  // once there are too many to search
  const auto code_of = [](const Need& need) {
    return std::uint64_t{need.cell} << 8U | static_cast<std::uint8_t>(*need.kind);
  };
  const auto add = [&](const Need& need) {
    const bool is_short = needs.size() < 2 * most_inline && seen.empty();
    if (!is_short && seen.empty())
      std::ranges::transform(needs, std::inserter(seen, seen.end()), code_of);
    const bool is_new = is_short ? std::ranges::count(needs, code_of(need), code_of) == 0
                                 : seen.insert(code_of(need)).second;
    if (is_new || need.cell == 0) needs.push_back(need);
  };
  std::ptrdiff_t fork = -1;
  const auto drop_fork = [&] {
    if (fork >= 0) needs.erase(needs.begin() + std::exchange(fork, -1));
  };
  for (const Need& source : sources) {
    if (source.kind == Kind::fork) {
      drop_fork();
      fork = std::ssize(needs);
      add(source);
    } else if (source.kind == Kind::join) {
      if (std::exchange(fork, -1) >= 0) add(source);
    } else if (source.kind) {
      list.is_plain = list.is_plain && source.kind == Kind::input;
      add(source);
    } else {
      drop_fork();
      const List& inner = lists_.at(source.cell);
      list.is_plain = list.is_plain && inner.is_plain;
      std::ranges::for_each(inner.needs, add);
    }
  }
  drop_fork();
  return list;
}

bool Abridger::finish(Visit& visit) {
  const std::size_t emitted = count_of(graph_.diagnostics.of(visit.cell));
  if (emitted != 0 && !is_on_cycle(visit.cell))
    visit.sources->push_back({Kind::emitted, visit.cell});
  List list = joined(*visit.sources);
  const Purpose purpose = graph_.cells.type(visit.cell).purpose;
  const bool is_silent = !list.is_plain && (purpose == Purpose::knot || purpose == Purpose::silent);
  if (is_silent || list.needs.size() > most_inline || emitted > most_inline) {
    std::optional<std::string> bytes = bytes_of(list);
    if (!bytes) return false;
    bytes->insert(bytes->begin(), bundle_mark);
    const Link link{writer_.sha256(*bytes), bytes->size()};
    shelf_.keep(link, std::move(*bytes));
    list.link = link_text(link);
    list.needs = std::vector<Need>{{is_silent ? Kind::silent : Kind::bundle, visit.cell}};
  }
  list.is_whole = true;
  lists_[visit.cell] = std::move(list);
  return true;
}

// A query that a list names may have run again without going stale, and then be short of a note.
std::optional<std::string> Abridger::bytes_of(const List& list) {
  Encoder out;
  for (const auto& [kind, cell] : list.needs) {
    if (kind == Kind::input || kind == Kind::query) {
      if (!fingerprints_.has(cell)) return std::nullopt;
      fingerprints_.write_read(out, cell, shelf_);
    } else if (kind == Kind::emitted) {
      if (!emitters_.write_emitted(out, cell, shelf_)) return std::nullopt;
    } else if (kind == Kind::bundle || kind == Kind::silent) {
      if (!is_listed(cell) || lists_.at(cell).link.empty()) return std::nullopt;
      write_step(out, {*kind, lists_.at(cell).link});
    } else {
      write_step(out, {*kind});
    }
  }
  return std::move(out.bytes);
}

}  // namespace pleach::detail::stored
