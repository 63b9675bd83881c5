// Query results that outlive the process. Link with pleach-persist.
#pragma once

#include <pleach/persist/cache.hpp>
#include <pleach/persist/detail/declared.hpp>
#include <pleach/query/engine.hpp>

namespace pleach {

/// What one `StoredResults` has done since it was made.
struct StoredCounters {
  std::uint64_t restored = 0;  ///< Results that came from a store, in place of a run.
  std::uint64_t missed = 0;    ///< Times that a query looked in the stores, and then had to run.
  std::uint64_t written = 0;   ///< Results of runs that some store has taken.

  friend bool operator==(const StoredCounters&, const StoredCounters&) = default;
};

/// While it lasts, each declared query that has no result in the engine looks in the stores before
/// it runs, and what it computes is written to them. A stored result is used if all that its run
/// read is still the same. A store that fails, or an entry that is damaged, is a miss and never an
/// error. The engine must outlive this, and keeps what was restored.
///
/// Keys, values and diagnostics are whatever `save` can write. Where one has a `Ref<>`, list the
/// node types that may stand in it as `Extra`. Each declaration throws `Error` if its name is taken
/// or it has been made before.
class StoredResults {
 public:
  /// The stores are layers, nearest first. Change `version` whenever a query may give another
  /// result for the same inputs. Throws `Error` if a store is null, or the engine has a
  /// `StoredResults` already.
  StoredResults(Engine& engine, std::vector<std::shared_ptr<CacheStore>> stores,
                std::string version, CacheOptions options = {});
  StoredResults(const StoredResults&) = delete;
  StoredResults& operator=(const StoredResults&) = delete;
  /// Flushes.
  ~StoredResults();

  /// Names an input. A `get` throws `Error` if a declared query depends on one that has no name.
  template <detail::InputTag Tag, class... Extra>
  void input(std::string_view name) {
    using Of = detail::InputOf<Tag>;
    declare(name, detail::declared_cell<Of>(),
            detail::loadables_in<typename Of::Entry::KeyTuple, detail::Handle<Extra>...>());
  }

  /// Stores the results of the query `F`. Those that it reads need not be declared.
  template <auto F, class... Extra>
  requires detail::QueryFunction<F>
  void query(std::string_view name) {
    using Entry = typename detail::QueryOf<F>::Entry;
    declare(name, detail::declared_cell<detail::QueryOf<F>>(),
            detail::loadables_in<typename Entry::KeyTuple, typename Entry::Value,
                                 detail::Handle<Extra>...>());
  }

  /// Names a type of diagnostic. A `get` throws `Error` if one that has no name is emitted by a
  /// declared query, or under it.
  template <class Diagnostic, class... Extra>
  void diagnostic(std::string_view name) {
    declare(name, detail::declared_diagnostic<Diagnostic>(),
            detail::loadables_in<Diagnostic, detail::Handle<Extra>...>());
  }

  /// Writes what is pending. Queries do so too as they start, once that is much or a second old.
  /// Any thread may call this and the next.
  void flush();

  /// What it has done so far. O(1).
  StoredCounters counters() const;

 private:
  void declare(std::string_view name, const detail::DeclaredCell& declared,
               std::span<const detail::Loadable> node_types);
  void declare(std::string_view name, const detail::DeclaredDiagnostic& declared,
               std::span<const detail::Loadable> node_types);

  detail::Worker* worker_;
};

}  // namespace pleach
