// A query over all the elements of a collection, with one cached result for each chunk.
#pragma once

#include <pleach/collections/detail/collection.hpp>

namespace pleach {

class Query;

namespace detail {

template <class Result, class... Parameters>
Result result_of_query(Result (*)(Query&, Parameters...));
std::monostate result_of_query(...);

template <auto Each>
using EachResult = decltype(detail::result_of_query(Each));

template <auto Each, auto Combine, class All>
constexpr bool folds() {
  using Result = EachResult<Each>;
  if constexpr (!Chunked<All> ||
                !std::is_invocable_r_v<Result, decltype(Combine), Result, Result>) {
    return false;
  } else if constexpr (shape_of<All> == Shape::map) {
    return std::is_invocable_v<decltype(Each), Query&, const typename All::key_type&,
                               const typename All::mapped_type&>;
  } else {
    return std::is_invocable_v<decltype(Each), Query&, const typename All::value_type&>;
  }
}

// `Q` is `Query`, which only a program that folds needs to have included.
template <auto Each, auto Combine, class All, class Q = Query>
struct Folding {
  using Result = EachResult<Each>;

  // Its key is a chunk. As a collection, that reads as its elements wherever a call is shown.
  static Result fold(Q& q, const All& part) {
    const chunks::Branch* const branch = chunks::as_branch(node_of(All::root_of(part)));
    if (branch == nullptr) {
      return joined(part, [&](const auto& element) -> const Result& {
        if constexpr (shape_of<All> == Shape::map) {
          return q.template get<Each>(element.first, element.second);
        } else {
          return q.template get<Each>(element);
        }
      });
    }
    return joined(branch->entries, [&](const chunks::Entry& entry) {
      return repeated(q.template get<fold>(All::with_root(entry.chunk)), entry.repeat);
    });
  }

  template <class Range, class ResultOf>
  static Result joined(const Range& parts, const ResultOf& result_of) {
    auto at = parts.begin();
    std::optional<Result> all{std::in_place, result_of(*at)};
    for (const auto end = parts.end(); ++at != end;) {
      all.emplace(Result(Combine(std::move(*all), result_of(*at))));
    }
    return std::move(*all);
  }

  static Result repeated(const Result& one, chunks::Count times) {
    if (times == 1) {
      return one;
    }
    const Result half = repeated(one, times / 2);
    return times % 2 == 0 ? Result(Combine(half, half)) : Result(Combine(Combine(half, half), one));
  }
};

}  // namespace detail

/// The results of the query `Each` for the elements of a `Seq`, or the keys and values of a `Map`,
/// joined in order by the associative function `Combine`; or `empty` if there are none. After an
/// edit, or a change to what `Each` read for one element, it calls `Combine` O(log n) times. `q` is
/// a `Query` or an `Engine`.
template <auto Each, auto Combine, class Context, class All, class Empty = detail::EachResult<Each>>
auto fold(Context& q, const All& collection, const Empty& empty) {
  using Result = detail::EachResult<Each>;
  constexpr bool fits = detail::folds<Each, Combine, All>();
  static_assert(fits,
                "pleach: fold<each, combine> takes a Seq and R each(Query&, element), or a Map and "
                "R each(Query&, key, value), and R combine(R, R)");
  if constexpr (fits) {
    return collection.empty()
               ? Result(empty)
               : q.template get<detail::Folding<Each, Combine, All>::fold>(collection);
  } else {
    return empty;
  }
}

}  // namespace pleach
