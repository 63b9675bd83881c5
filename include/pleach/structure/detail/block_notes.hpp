// Lets the structural hash pass over the chunks of a large block of statements.
//
// What a chunk hashes to, and what it binds, depends on the bindings before it. So it is noted
// under a fingerprint of those, with the names that it bound. To make all its bindings again would
// cost nearly as much as a walk. But the chunks that have no note, and so must be walked, are known
// from the start, and only the names that occur in those or after the block are bound.
//
// If a note then turns out to be for other bindings, as after an edit that defines something else,
// some names may be missing. The walk is *lost*, and must start over without skipping.
#pragma once

#include <pleach/node/detail/walk.hpp>
#include <pleach/structure/detail/polynomial.hpp>
#include <pleach/structure/detail/tags.hpp>

#include <bitset>

namespace pleach::detail {

template <class = void>
class BlockNotes {
 public:
  BlockNotes(Scopes<>& scopes, Tags<>& tags, int topic)
      : scopes_{scopes}, tags_{tags}, topic_{topic}, around_{tags.next()} {
    for (const Scopes<>::Binding& binding : scopes.bindings()) {
      around_ = mix(mix(around_, scopes[binding.symbol].atom.hash()), binding.value);
    }
  }

  bool has_skipped = false, is_lost = false;

  // `after` is what follows the collection in its scope. It gives up after `budget` nodes.
  void prepare_to_skip(const Node& root, std::span<const Item> after, std::size_t budget) {
    std::vector<const Node*> walked;
    if (!list_unnoted(root, walked)) {
      return;
    }
    unnoted_.insert(walked.begin(), walked.end());
    for (const Item& item : after) {
      item.has_node() ? walked.push_back(&item.node()) : void();
    }
    IdSet seen;
    const auto enter = [&](const Node& node) {
      return budget != 0 && node.has(trait::variables) && seen.insert(node.id) && --budget != 0;
    };
    for (const Node* const start : walked) {
      walk_post_order(const_cast<Node&>(*start), enter,
                      [&](const Node& node) { node.is_variable() ? want(Atom{node}) : void(); });
    }
    skips_ = budget != 0;
  }

  // The hash of a chunk that need not be walked. Otherwise it must be walked, and then
  // `remember`ed.
  std::optional<Polynomial> recall(const Node& chunk) {
    if (!is_notable(chunk)) {
      return std::nullopt;
    }
    const std::uint64_t key = mix(mix(around_, so_far_.value), so_far_.scale);
    if (skips_ && !unnoted_.contains(&chunk)) {
      const Fact* const fact = usable(chunk);
      const std::uint64_t value =
          fact != nullptr ? __atomic_load_n(&fact->value, __ATOMIC_RELAXED) : 0;
      if (fact != nullptr &&
          __atomic_load_n(&fact->check, __ATOMIC_RELAXED) == check_of(key, value)) {
        skip(*fact);
        return Polynomial{value, fact->scale};
      }
      skips_ = chunks::as_branch(chunk) != nullptr;  // whose leaves may yet do
      is_lost = !skips_ && has_skipped;
    }
    push(open_, {key, names_.size(), scopes_.bindings().size()});
    return std::nullopt;
  }

  void remember(const Node& chunk, const Polynomial& sum) {
    if (!is_notable(chunk)) {
      return;
    }
    const Open open = open_.back();
    open_.pop_back();
    const bool is_leaf = chunks::as_branch(chunk) == nullptr;
    for (std::size_t i = open.first_binding; is_leaf && i != scopes_.bindings().size(); ++i) {
      names_.push_back(scopes_[scopes_.bindings()[i].symbol].atom.hash());
    }
    const std::span<const std::uint64_t> names = std::span{names_}.subspan(open.first_name);
    Polynomial bound;
    for (const std::uint64_t name : names) {
      bound.append(Polynomial::of(name));
    }
    const std::uint64_t check = check_of(open.key, sum.value);
    if (const Fact* const fact = Notes{chunk}.find<Fact>(topic_)) {
      __atomic_store_n(&fact->value, sum.value, __ATOMIC_RELAXED);
      __atomic_store_n(&fact->check, fact->bound == bound ? check : 0, __ATOMIC_RELAXED);
    } else {
      add_note(chunk, topic_, Fact{sum.value, check, sum.scale, bound, names.size()}, names);
    }
    is_leaf ? so_far_.append(bound) : void();
    names_.resize(open_.empty() ? 0 : names_.size());
  }

 private:
  // The hashes of its names follow it. The first two words are written over for other bindings, so
  // that its memory is bounded, and a pair that two threads have torn fails the check.
  struct Fact {
    mutable std::uint64_t value;
    mutable std::uint64_t check;  // 0 while the chunk binds other names than these
    std::uint64_t scale;
    Polynomial bound;
    std::size_t count;
  };

  struct Open {
    std::uint64_t key;
    std::size_t first_name, first_binding;
  };

  static constexpr std::size_t filter_size = 1U << 16U;

  static std::uint64_t check_of(std::uint64_t key, std::uint64_t value) {
    return mix(key, value) | 1U;
  }

  // Higher chunks have so many names that to copy them would be most of an edit's cost.
  static bool is_notable(const Node& chunk) {
    const chunks::Branch* const branch = chunks::as_branch(chunk);
    return branch == nullptr || branch->height == 1;
  }

  const Fact* usable(const Node& chunk) const {
    const Fact* const fact = is_notable(chunk) ? Notes{chunk}.find<Fact>(topic_) : nullptr;
    return fact != nullptr && __atomic_load_n(&fact->check, __ATOMIC_RELAXED) != 0 ? fact : nullptr;
  }

  // Returns whether any chunk has a note.
  bool list_unnoted(const Node& chunk, std::vector<const Node*>& leaves) const {
    if (usable(chunk) != nullptr) {
      return true;
    }
    bool has_note = false;
    if (const chunks::Branch* const branch = chunks::as_branch(chunk)) {
      for (const chunks::Entry& entry : branch->entries) {
        has_note = list_unnoted(node_of(entry.chunk), leaves) || has_note;
      }
    } else {
      leaves.push_back(&chunk);
    }
    return has_note;
  }

  void want(const Atom& variable) {
    filter_.set(variable.hash() % filter_size);
    wanted_.emplace(variable.hash(), scopes_.symbol(variable));
  }

  void skip(const Fact& fact) {
    const std::span names{reinterpret_cast<const std::uint64_t*>(&fact + 1), fact.count};
    const std::uint64_t first = tags_.next();
    for (const std::uint64_t& name : names) {
      if (filter_[name % filter_size] && wanted_.contains(name)) [[unlikely]] {
        scopes_.bind(wanted_.at(name), first + static_cast<std::uint64_t>(&name - names.data()),
                     Op::declare);
      }
    }
    tags_.go_to(first + names.size());
    so_far_.append(fact.bound);
    if (!open_.empty()) {
      names_.insert(names_.end(), names.begin(), names.end());
    }
    has_skipped = true;
  }

  Scopes<>& scopes_;
  Tags<>& tags_;
  int topic_;
  std::uint64_t around_;  // a fingerprint of the bindings before the collection
  Polynomial so_far_;     // and one of the names that it has bound
  bool skips_ = false;
  std::unordered_set<const Node*> unnoted_;
  std::bitset<filter_size> filter_;
  std::unordered_map<std::uint64_t, Id> wanted_;  // symbols, by the hashes of their names
  std::vector<Open> open_;
  std::vector<std::uint64_t> names_;  // that the chunks in `open_` have bound
};

}  // namespace pleach::detail
