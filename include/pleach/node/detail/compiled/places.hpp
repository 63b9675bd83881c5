#pragma once

#include <pleach/node/detail/places.hpp>

namespace pleach::detail {

// Visits the handles in a value: all of them, or only those on the way that is wanted.
class Explorer {
 public:
  Explorer(PlaceVisitor visit, const std::string_view* wanted) : visit_{visit}, wanted_{wanted} {}

  bool reached = false;  // the end of the wanted way

  void explore(AnyValue value) {
    const Form& form = *value.form;
    const PathStep step = form.rules().step;
    if (form.shape == Shape::handle) {
      visit_(path_, node_in(value));
    } else if (step != PathStep::cannot && (form.holds_handle || wanted_ != nullptr)) {
      AnyParts parts{value};
      const bool goes_straight = wanted_ != nullptr && step == PathStep::index;
      const std::size_t first = goes_straight ? wanted_index(parts.size()) : 0;
      for (std::size_t i = first; i < parts.size() && (i == first || !goes_straight); ++i) {
        if (parts.slot(i).role != Role::ignore || wanted_ != nullptr) {
          descend(form, i, parts[i]);
        }
      }
    }
  }

 private:
  void descend(const Form& whole, std::size_t index, AnyValue part) {
    const std::size_t outer = path_.size();
    append_step(path_, whole, index, part);
    if (whole.rules().step == PathStep::nothing || on_course()) {
      explore(whole.rules().step == PathStep::key ? value_in(part) : part);
    }
    path_.resize(outer);
  }

  bool on_course() {
    if (wanted_ == nullptr || !wanted_->starts_with(path_)) {
      return wanted_ == nullptr;
    }
    const std::string_view rest = wanted_->substr(path_.size());
    reached = reached || rest.empty();
    return rest.empty() || rest.starts_with('.') || rest.starts_with('[');
  }

  std::size_t wanted_index(std::size_t otherwise) const {
    const std::string_view rest = wanted_->substr(std::min(path_.size() + 1, wanted_->size()));
    std::from_chars(rest.data(), rest.data() + rest.size(), otherwise);
    return otherwise;
  }

  PlaceVisitor visit_;
  const std::string_view* wanted_;
  std::string path_;
};

PLEACH_DETAIL_DEFINE void for_each_place(AnyValue value, PlaceVisitor visit) {
  Explorer{visit, nullptr}.explore(value);
}

PLEACH_DETAIL_DEFINE std::vector<ChildPlace> places_of(AnyValue value) {
  std::vector<ChildPlace> all;
  for_each_place(value, [&](const std::string& path, Node* node) { all.push_back({path, node}); });
  return all;
}

PLEACH_DETAIL_DEFINE std::optional<ChildPlace> follow(Node& node, std::string_view path) {
  std::optional<ChildPlace> found;
  const auto take_first = [&](const std::string& place, Node* child) {
    if (!found) {
      found = ChildPlace{place, child};
    }
  };
  Explorer explorer{take_first, &path};
  explorer.explore(node.fields());
  if (!found && explorer.reached) {
    found = ChildPlace{std::string{path}, &node};
  }
  return found;
}

PLEACH_DETAIL_DEFINE void append_step(std::string& path, const Form& whole, std::size_t index,
                                      AnyValue part) {
  if (whole.rules().step == PathStep::name) {
    append_field(path, whole.slots[index].name);
  } else if (whole.append_key != nullptr) {
    whole.append_key(path, key_in(part).address);
  } else if (whole.rules().step != PathStep::nothing) {
    append_index(path, index);
  }
}

}  // namespace pleach::detail
