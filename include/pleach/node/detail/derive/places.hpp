// Names the places inside one node: either lists where its children are, or follows a path.
#pragma once

#include <pleach/node/detail/steps.hpp>
#include <pleach/node/ref.hpp>

namespace pleach::detail {

class Places {
 public:
  struct Place {
    std::string path;
    Node* node;
  };

  // Where each child of a value is, in visiting order. A null one is listed too.
  static std::vector<Place> of(const NodeType& type, const void* value) {
    Places places;
    type.explore(value, places);
    return std::move(places.found_);
  }

  // The handle in `node` whose place starts `path`; `node` itself if `path` names another of its
  // parts; or nothing.
  static std::optional<Place> follow(Node& node, std::string_view path) {
    Places places;
    places.wanted_ = path;
    node.type().explore(node.value(), places);
    if (places.found_.empty() && places.reached_) {
      return Place{std::string{path}, &node};
    }
    return places.found_.empty() ? std::nullopt : std::optional{std::move(places.found_.front())};
  }

  template <class T>
  void explore(const T& value) {
    constexpr Shape shape = shape_of<T>;
    if (!holds_handle<T> && !wanted_) {
      return;
    }
    if constexpr (shape == Shape::handle) {
      found_.push_back({path_, Access::node(value)});
    } else if constexpr (shape == Shape::optional) {
      value ? explore(*value) : void();
    } else if constexpr (shape == Shape::variant) {
      detail::with_held(value, [&](auto, const auto& held) { this->explore(held); });
    } else if constexpr (shape == Shape::tuple) {
      detail::for_each_element(value, [&](auto i, const auto& part) { this->element(i(), part); });
    } else if constexpr (shape == Shape::sequence) {
      const auto [first, last] = indices(value.size());
      for (std::size_t i = first; i != last; ++i) {
        element<typename T::value_type>(i, value[i]);
      }
    } else if constexpr (shape == Shape::map) {
      std::size_t position = 0;
      detail::for_each_in_order(value, [&](const auto& entry) {
        const std::size_t outer = path_.size();
        append_entry<T>(path_, entry.first, position++);
        this->descend(outer, entry.second);
      });
    } else if constexpr (shape == Shape::record) {
      Fields<T>::for_each([&](const auto& field) {
        if (field.role != Role::ignore || wanted_) {
          const std::size_t outer = path_.size();
          append_field(path_, field.name);
          this->descend(outer, field.of(value));
        }
      });
    }
  }

  // An entry of a map goes by its key where that is a unique string or integer, else by position.
  template <class Map>
  static void append_entry(std::string& path, const typename Map::key_type& key,
                           std::size_t position) {
    using Key = typename Map::key_type;
    constexpr bool unique = requires(const Map& map) { map.at(key); };
    if constexpr (unique && std::is_same_v<Key, std::string>) {
      append_key(path, key);
    } else if constexpr (unique && std::is_integral_v<Key>) {
      append_index(path, +key);
    } else {
      append_index(path, position);
    }
  }

 private:
  template <class T>
  void element(std::size_t index, const T& part) {
    const std::size_t outer = path_.size();
    append_index(path_, index);
    descend(outer, part);
  }

  template <class T>
  void descend(std::size_t outer, const T& part) {
    if (on_course()) {
      explore(part);
    }
    path_.resize(outer);
  }

  bool on_course() {
    if (!wanted_ || !wanted_->starts_with(path_)) {
      return !wanted_;
    }
    const std::string_view rest = wanted_->substr(path_.size());
    reached_ = reached_ || rest.empty();
    return rest.empty() || rest.starts_with('.') || rest.starts_with('[');
  }

  // The elements worth a visit: following a path goes straight to one.
  std::pair<std::size_t, std::size_t> indices(std::size_t size) const {
    if (!wanted_) {
      return {0, size};
    }
    const std::string_view rest = wanted_->substr(std::min(path_.size() + 1, wanted_->size()));
    std::size_t index = size;
    std::from_chars(rest.data(), rest.data() + rest.size(), index);
    return index < size ? std::pair{index, index + 1} : std::pair{size, size};
  }

  std::string path_;
  std::optional<std::string_view> wanted_;
  bool reached_ = false;
  std::vector<Place> found_;
};

// "Add.lhs", for the child at `index`.
inline std::string describe_child(const NodeType& type, const void* value, std::size_t index) {
  return short_name(type.id().info()) + "." + Places::of(type, value)[index].path;
}

}  // namespace pleach::detail
