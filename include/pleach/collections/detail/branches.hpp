// The levels of a tree above its leaves, which are the same whatever the elements are. A tree's
// shape follows from its content alone, so the factory makes equal contents one node.
#pragma once

#include <pleach/collections/detail/cuts.hpp>
#include <pleach/detail/push.hpp>
#include <pleach/node/detail/chunk.hpp>
#include <pleach/node/factory.hpp>

namespace pleach::detail::chunks {

PLEACH_FIELDS(Entry, chunk, repeat, end);
PLEACH_FIELDS(Branch, height, first_leaf, entries);

// An entry apart from its branch. Some handle must keep its chunk alive.
struct Run {
  const Node* chunk;
  Count repeat;
  Count size;  // of one
  Count height;
};

inline Count start_of(const Branch& branch, const Entry& entry) {
  return &entry != branch.entries.data() ? (&entry - 1)->end : 0;
}

inline Run run_of(const Branch& branch, const Entry& entry) {
  const Count all = entry.end - start_of(branch, entry);
  return {Access::node(entry.chunk), entry.repeat, entry.repeat == 1 ? all : all / entry.repeat,
          branch.height - 1};
}

// One step towards the element at `position`, or the last one if that is the end.
struct Descent {
  Descent(const Branch& branch, Count position)
      : entry{std::partition_point(branch.entries.data(), &branch.entries.back(),
                                   [&](const Entry& each) { return each.end <= position; })},
        run{run_of(branch, *entry)},
        offset{position - start_of(branch, *entry)},
        before{run.repeat == 1 ? 0 : std::min(offset / run.size, run.repeat - 1)} {
    offset -= before * run.size;
  }

  const Branch* branch() const { return run.height != 0 ? &value_of<Branch>(*run.chunk) : nullptr; }

  const Entry* entry;
  Run run;
  Count offset;  // in the chunk
  Count before;  // how many times the chunk comes before that
};

// The chunks on one side of a place in a tree, as a stack with the nearest and lowest on top.
class Side {
 public:
  enum Which { left, right };

  explicit Side(Which which) : which_{which} {}

  bool empty() const { return runs_.empty(); }
  const Run& top() const { return runs_.back(); }
  void push(const Run& run) { run.repeat != 0 ? detail::push(runs_, run) : void(); }

  // Pushes all that is on this side of the leaf at `position`. Returns that leaf, and leaves the
  // position within it.
  const Node& descend(const Node& root, Count& position) {
    const Node* chunk = &root;
    for (const Branch* branch = as_branch(root); branch != nullptr;) {
      runs_.reserve(16 * std::size_t{branch->height});
      Descent down{*branch, position};
      const auto index = static_cast<std::size_t>(down.entry - branch->entries.data());
      push_farthest(*branch, which_ == left ? index : branch->entries.size() - index - 1);
      down.run.repeat = which_ == left ? down.before : down.run.repeat - down.before - 1;
      push(down.run);
      chunk = down.run.chunk;
      position = down.offset;
      branch = down.branch();
    }
    return *chunk;
  }

  // Takes the nearest chunk of this height. There must be none that is lower.
  const Node& take(Count height) {
    while (top().height != height) {
      open();
    }
    return take_one();
  }

  // Replaces the nearest chunk, a branch, with its entries.
  void open() {
    opened_ = &take_one();
    const Branch& branch = value_of<Branch>(*opened_);
    push_farthest(branch, branch.entries.size());
  }

  // Takes the nearest runs of this height, up to a cut that no edit at the place can move.
  void take_up_to_cut(Count height, std::vector<Run>& taken) {
    for (const std::size_t least = taken.size() + branch_reach + 1;
         !empty() && (top().height == height || taken.size() < least);) {
      if (top().height == height) {
        detail::push(taken, top());
        runs_.pop_back();
      } else {
        open();
      }
    }
  }

  // The branch that was opened last, if it has just these runs. Such a one is often cut as before.
  const Node* opened_with(std::span<const Run> runs) const {
    const auto is_same = [](const Run& run, const Entry& entry) {
      return run.chunk == Access::node(entry.chunk) && run.repeat == entry.repeat;
    };
    return opened_ != nullptr &&
                   std::ranges::equal(runs, value_of<Branch>(*opened_).entries, is_same)
               ? opened_
               : nullptr;
  }

  // On the right side: the chunk that `take` would give.
  const Node& peek(Count height) const {
    const Node* chunk = top().chunk;
    for (Count at = top().height; at != height; --at) {
      chunk = Access::node(value_of<Branch>(*chunk).entries.front().chunk);
    }
    return *chunk;
  }

 private:
  const Node& take_one() {
    const Node& chunk = *top().chunk;
    if (--runs_.back().repeat == 0) {
      runs_.pop_back();
    }
    return chunk;
  }

  void push_farthest(const Branch& branch, std::size_t count) {
    for (std::size_t i = 0; i != count; ++i) {
      push(run_of(branch, branch.entries[which_ == left ? i : branch.entries.size() - 1 - i]));
    }
  }

  Which which_;
  std::vector<Run> runs_;
  const Node* opened_ = nullptr;
};

// Builds a tree of new leaves and what is on either side of them, a level at a time.
class Builder {
 public:
  explicit Builder(Factory& nodes) : nodes_{nodes} {
    held_.reserve(16);
    hashes_.reserve(64);
  }

  Side left{Side::left}, right{Side::right};

  // The next chunk of the level that is being made: one that a side has, or else a new one.
  void add(const Node& chunk, std::size_t size) {
    push(made_, {&chunk, 1, static_cast<Count>(size), height_});
  }
  void add_new(Ref<> chunk, std::size_t size) {
    add(node_of(chunk), size);
    held_.push_back(std::move(chunk));
  }

  void repeat_last() { ++made_.back().repeat; }

  Ref<> finish() && {
    for (gather(); level_.size() != 1 || level_[0].repeat != 1; gather()) {
      hashes_.clear();
      for (const Run& run : level_) {
        hashes_.push_back(mix(0, run.chunk->hash));
      }
      if (!right.empty()) {
        hashes_.push_back(mix(0, right.peek(height_).hash));
      }
      ++height_;
      const auto chunk = [&](std::size_t first, std::size_t last) { add_branch(first, last); };
      chunk(cut<branch_reach>(hashes_, level_.size(), left.empty(), chunk), level_.size());
    }
    return handle_of(*level_[0].chunk);
  }

 private:
  // Lists what must be cut anew at this level, with neighbours that are equal as one run.
  void gather() {
    level_.clear();
    left.take_up_to_cut(height_, level_);
    std::reverse(level_.begin(), level_.end());
    right.take_up_to_cut(height_, made_);
    for (const Run& run : made_) {
      if (!level_.empty() && level_.back().chunk == run.chunk) {
        level_.back().repeat += run.repeat;
      } else {
        push(level_, run);
      }
    }
    made_.clear();
  }

  void add_branch(std::size_t first, std::size_t last) {
    const std::span<const Run> runs = std::span{level_}.subspan(first, last - first);
    if (const Node* const same = first == 0 ? left.opened_with(runs) : right.opened_with(runs)) {
      return add(*same, value_of<Branch>(*same).entries.back().end);
    }
    const Node& lowest = *runs[0].chunk;
    Branch branch{
        height_, height_ == 1 ? handle_of(lowest) : value_of<Branch>(lowest).first_leaf, {}};
    branch.entries.reserve(last - first);
    Count end = 0;
    for (const Run& run : runs) {
      branch.entries.push_back({handle_of(*run.chunk), run.repeat, end += run.repeat * run.size});
    }
    add_new(nodes_.make(std::move(branch)), end);
  }

  Factory& nodes_;
  Count height_ = 0;
  std::vector<Run> made_, level_;
  std::vector<Ref<>> held_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace pleach::detail::chunks
