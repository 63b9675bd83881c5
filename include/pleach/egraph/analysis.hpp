#pragma once

#include <pleach/detail/id.hpp>
#include <pleach/node/ref.hpp>
#include <pleach/reflect/equal.hpp>

#include <functional>
#include <span>

namespace pleach {

class EGraph;

namespace detail::egraph {

// The values of one analysis in one graph, by class. Each change says whether it was one.
class Facts {
 public:
  virtual ~Facts() = default;

  // It waits until each child has a value.
  virtual bool make(Id owner, const Ref<>& node, std::span<const Id> children) = 0;
  virtual bool absorb(Id owner, Id absorbed) = 0;
  virtual const void* address_of(Id owner) const = 0;

  std::shared_ptr<const void> analysis;
};

}  // namespace detail::egraph

/// A fact of type `T` about each class, such as its constant value or its shape. It holds no
/// values, so many graphs can `track` one; a copy is the same analysis. `T` is compared by `Equal`.
template <class T>
class Analysis {
 public:
  /// What one node says, given the facts about its children. Those are any terms of their classes.
  using Make = std::function<T(const Ref<>& node, std::span<const T> children)>;
  /// What two facts about one class say together. Repeated joins must come to rest.
  using Join = std::function<T(const T&, const T&)>;

  /// An analysis with these two steps.
  Analysis(Make make, Join join)
      : steps_{std::make_shared<const Steps>(Steps{std::move(make), std::move(join)})} {}

 private:
  friend EGraph;

  struct Steps {
    Make make;
    Join join;
  };

  class Values final : public detail::egraph::Facts {
   public:
    explicit Values(const Analysis& of) : steps_{*of.steps_} { analysis = of.steps_; }

    bool make(detail::Id owner, const Ref<>& node, std::span<const detail::Id> children) override {
      std::vector<T> given;
      for (const detail::Id child : children) {
        if (find(child) == nullptr) {
          return false;
        }
        given.push_back(*find(child));
      }
      if constexpr (std::is_same_v<T, bool>) {
        const auto unpacked = std::make_unique<bool[]>(given.size());
        std::copy(given.begin(), given.end(), unpacked.get());
        return join(owner, steps_.make(node, {unpacked.get(), given.size()}));
      } else {
        return join(owner, steps_.make(node, given));
      }
    }

    bool absorb(detail::Id owner, detail::Id absorbed) override {
      if (find(absorbed) == nullptr) {
        return find(owner) != nullptr;
      }
      const bool changed =
          join(owner, *find(absorbed)) || !detail::equal_values(*find(owner), *find(absorbed));
      values_[absorbed].reset();
      return changed;
    }

    const T* find(detail::Id owner) const {
      return owner < values_.size() && values_[owner] ? &*values_[owner] : nullptr;
    }
    const void* address_of(detail::Id owner) const override { return find(owner); }

   private:
    bool join(detail::Id owner, T value) {
      if (const T* const old = find(owner)) {
        value = steps_.join(*old, value);
        if (detail::equal_values(*old, value)) {
          return false;
        }
      }
      values_.resize(std::max<std::size_t>(values_.size(), owner + 1));
      values_[owner] = std::move(value);
      return true;
    }

    const Steps& steps_;
    std::vector<std::optional<T>> values_;
  };

  std::shared_ptr<const Steps> steps_;
};

}  // namespace pleach
