// Why did this run?
#pragma once

#include <pleach/query/detail/features/attachment.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <ostream>
#include <unordered_map>

namespace pleach {

/// One link in the chain of why a query ran.
struct Cause {
  /// What can make a query run.
  enum class Kind {
    written,   ///< An input was set or erased.
    stale,     ///< A query ran because the link before it changed.
    asked,     ///< A query with no result yet was asked for: by the link before it, if any.
    repeated,  ///< The same, for one whose last run threw or whose value the budget dropped.
    // With `StoredResults`, one of these takes the place of the last two for a declared query.
    restored,    ///< It did not run, since a store had its result.
    unstored,    ///< No store had a result for its version, name and keys.
    outdated,    ///< One had, but the link before it is not what that result read.
    unreadable,  ///< One had, but lacks a part of it, or it names something that is not declared.
  };

  Kind kind;  ///< Which of those this link is.
  /// The input or query with its keys, such as `Price("ACME")`.
  std::string call;

  friend bool operator==(const Cause&, const Cause&) = default;

  friend std::ostream& operator<<(std::ostream& out, const Cause& cause) {
    constexpr std::array reasons{" was written",
                                 " read something that changed",
                                 " was asked for, with no result yet",
                                 " was asked for, with its result gone",
                                 " was restored from a store",
                                 " was asked for, and is in no store",
                                 " is stored, but read something that changed",
                                 " is stored, but cannot be read back"};
    return out << cause.call << reasons.at(static_cast<std::size_t>(cause.kind));
  }
};

/// While it lasts, it notes why each query of an engine runs. It keeps a line of text for each, and
/// forgets those that the engine does, and a scenario's runs when that ends. The engine must
/// outlive it.
class Causes : private detail::Watcher {
 public:
  /// Starts to record what `engine` does.
  explicit Causes(Engine& engine) : attachment_{engine, *this} {}

  /// The chain that led to the last run or restoring of the query `F`, from the input that was
  /// written down to the query itself. It is empty if the query has not run since this was made,
  /// and starts later than the input if that write was taken in before then. Runs nothing, and
  /// costs the chain.
  template <auto F, class... Keys>
  requires detail::QueryKeys<F, Keys...> std::vector<Cause> why(Keys&&... keys)
  const {
    using Of = detail::QueryOf<F>;
    const detail::Turn turn{attachment_.worker, "why"};
    const detail::Id id = Of::template locate_converting<detail::IfAbsent::skip>(
                              attachment_.worker, Of::type, std::forward<Keys>(keys)...)
                              .id;
    std::vector<Cause> chain;
    for (const Link* link = find(runs_, id).get(); link != nullptr; link = link->before.get()) {
      chain.push_back(link->cause);
    }
    std::reverse(chain.begin(), chain.end());
    return chain;
  }
  PLEACH_DETAIL_TYPED_CALLS(PLEACH_DETAIL_CAUSES_CALLS);

 private:
  // Links never change, so a chain stays true whatever runs later.
  struct Link {
    Link(Cause own, std::shared_ptr<Link> earlier)
        : cause{std::move(own)}, before{std::move(earlier)} {}
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;

    ~Link() {
      while (before.use_count() == 1) {
        before = std::shared_ptr<Link>{before->before};
      }
    }

    Cause cause;
    std::shared_ptr<Link> before;
  };

  struct Noted {
    std::shared_ptr<Link> link;
    std::uint64_t scenario = 0;  // that noted it, and so has saved what was there before
  };
  using Links = std::unordered_map<detail::Id, Noted>;

  struct Replaced {
    std::uint64_t scenario;
    Links* links;
    detail::Id id;
    Noted noted;
  };

  static std::shared_ptr<Link> find(const Links& links, detail::Id id) {
    const auto found = links.find(id);
    return found == links.end() ? nullptr : found->second.link;
  }

  const detail::Cells& cells() const { return attachment_.worker.graph.cells; }

  void note(Links& links, detail::Id id, std::shared_ptr<Link> link) {
    Noted& entry = links[id];
    const std::uint64_t scenario = attachment_.worker.graph.scenarios.innermost;
    if (entry.scenario != scenario) {
      replaced_.push_back({scenario, &links, id, entry});
    }
    entry = {std::move(link), scenario};
  }

  void note_run(detail::Id id, Cause::Kind kind, std::shared_ptr<Link> before) {
    note(runs_, id, std::make_shared<Link>(Cause{kind, cells().describe(id)}, std::move(before)));
  }

  // A hidden cell passes on the change that reached it.
  std::shared_ptr<Link> change_of(detail::Id source) {
    const detail::CellType& type = cells().type(source);
    if (type.is_input() && !find(runs_, source)) {
      note_run(source, Cause::Kind::written, nullptr);
    }
    return find(type.purpose == detail::Purpose::shown ? runs_ : changes_, source);
  }

  void dirtied(detail::Id reader, detail::Id source) override {
    note(changes_, reader, change_of(source));
  }

  void searched(detail::Id query, detail::Id asker, detail::Search outcome,
                detail::Id changed) override {
    constexpr std::array kinds{Cause::Kind::restored, Cause::Kind::unstored, Cause::Kind::outdated,
                               Cause::Kind::unreadable};
    note_run(query, kinds.at(static_cast<std::size_t>(outcome)),
             changed != 0 ? change_of(changed) : find(runs_, asker));
  }

  void started(detail::Id query, detail::Id asker) override {
    const detail::Cell& cell = cells()[query];
    if (is_provisional(cell)) {
      // A cycle's later rounds have the cause of its first.
      const std::shared_ptr<Link> run = find(runs_, query);
      if (auto change = find(changes_, query); change && (!run || run->before != change)) {
        note_run(query, Cause::Kind::stale, std::move(change));
      }
    } else if (cell.state() != detail::State::dirty) {
      note_run(query, Cause::Kind::repeated, find(runs_, asker));
    } else if (cell.has_value() || cell.reads != 0) {
      note_run(query, Cause::Kind::stale, find(changes_, query));
    } else {
      note_run(query, Cause::Kind::asked, find(runs_, asker));
    }
  }

  void cut_short(detail::Id query, detail::Id source) override {
    note_run(query, Cause::Kind::stale, find(runs_, source));
  }

  void closing(std::uint64_t scenario) noexcept override {
    for (; !replaced_.empty() && replaced_.back().scenario == scenario; replaced_.pop_back()) {
      Replaced& old = replaced_.back();
      old.links->find(old.id)->second = std::move(old.noted);
    }
  }

  void forgotten(detail::Id cell) noexcept override {
    runs_.erase(cell);
    changes_.erase(cell);
  }

  Links runs_;                      // the last of each query; for an input, any write
  Links changes_;                   // what last made each query stale
  std::vector<Replaced> replaced_;  // to put back as scenarios end
  detail::Attachment attachment_;
};

}  // namespace pleach
