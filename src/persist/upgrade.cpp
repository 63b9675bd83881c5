// The saved places are made a tree, which is matched with the current form to give steps. The
// places come from the file, so nothing about them is trusted.
#include "persist/upgrade.hpp"

#include <pleach/node/detail/bytes/byte_writer.hpp>

#include <deque>

namespace pleach::detail {
namespace {

using Step = Upgrade::Step;
using Does = Step::Kind;

// Bounds the recursion over a value. It leaves room for containers between structs that nest.
constexpr int deepest_place = 4 * deepest_value;

[[noreturn]] void refuse_malformed() { Decoder::refuse("its list of types is malformed"); }

struct SavedPlace {
  std::string_view path, layout;
  std::vector<const SavedPlace*> parts{};
  std::string_view name{};              // of a field; or an alternative's layout `named NAME`
  const SavedPlace* same_as = nullptr;  // for a struct within itself
};

class SavedPlaces {
 public:
  explicit SavedPlaces(std::span<const Schema::Entry> entries) : rest_{entries} {
    if (rest_.empty() || rest_[0].second != "struct") refuse_malformed();
    take(0);
    if (!rest_.empty()) refuse_malformed();
  }

  const SavedPlace& root() const { return places_.front(); }

 private:
  SavedPlace& take(int depth) {
    constexpr std::string_view again = "struct as at ";
    if (depth == deepest_value) refuse_malformed();
    SavedPlace& place = places_.emplace_back(SavedPlace{rest_[0].first, rest_[0].second});
    rest_ = rest_.subspan(1);
    if (place.layout.starts_with(again)) {
      const auto outer = open_.find(place.layout.substr(again.size()));
      if (outer == open_.end()) refuse_malformed();
      place.same_as = outer->second;
    } else if (place.layout == "struct") {
      take_fields(place, depth);
    } else {
      take_parameters(place, depth);
    }
    return place;
  }

  void take_fields(SavedPlace& record, int depth) {
    const std::string prefix = std::string{record.path} + ".";
    open_.emplace(record.path, &record);
    while (!rest_.empty() && rest_[0].first.starts_with(prefix)) {
      SavedPlace& field = take(depth + 1);
      field.name = field.path.substr(prefix.size());
      record.parts.push_back(&field);
    }
    open_.erase(record.path);
  }

  void take_parameters(SavedPlace& whole, int depth) {
    const auto is_next = [&](std::size_t index, bool named) {
      return !rest_.empty() && rest_[0].second.starts_with("named ") == named &&
             rest_[0].first == std::string{whole.path} + "/" + std::to_string(index);
    };
    std::vector<SavedPlace*> parts;
    while (is_next(parts.size(), false)) parts.push_back(&take(depth + 1));
    for (std::size_t i = 0; i != parts.size(); ++i) {
      if (is_next(i, true)) {
        parts[i]->name = rest_[0].second;
        rest_ = rest_.subspan(1);
      }
    }
    whole.parts.assign(parts.begin(), parts.end());
  }

  std::span<const Schema::Entry> rest_;
  std::deque<SavedPlace> places_;
  std::map<std::string_view, const SavedPlace*> open_;
};

struct LayoutRule {
  std::string_view layout;
  Does kind;
  std::size_t size = 0;
  int parts = 0;  // or -1 for any number
};

constexpr std::array<LayoutRule, 20> layout_rules{{
    {"integer", Does::integer},
    {"enum", Does::named_enum},
    {"float24", Does::fixed, 4},
    {"float53", Does::fixed, 8},
    {"float64", Does::fixed, 10},
    {"float106", Does::fixed, 16},
    {"float113", Does::fixed, 16},
    {"identity", Does::fixed, 16},
    {"nothing", Does::fixed},
    {"string", Does::text},
    {"bytes", Does::text},
    {"octets", Does::text, 0, 1},
    {"node", Does::node},
    {"complex", Does::each, 0, 1},
    {"tuple", Does::each, 0, -1},
    {"variant", Does::one, 0, -1},
    {"optional", Does::optional, 0, 1},
    {"sequence", Does::many, 0, 1},
    {"set", Does::many, 0, 1},
    {"map", Does::many, 0, 2},
}};

bool has_no_bytes(const Step& step) {
  return (step.kind == Does::fixed && step.size == 0) ||
         (step.kind == Does::each && step.parts.empty());
}

class Planner {
 public:
  explicit Planner(std::string type_name) : type_name_{std::move(type_name)} {}

  std::vector<std::unique_ptr<Step>> steps;

  // With no `form`, the place is passed over. `path` is that of the form.
  const Step& plan(const SavedPlace& written, const Form* form, const std::string& path) {
    const SavedPlace& saved = written.same_as != nullptr ? *written.same_as : written;
    const auto [known, is_new] = planned_.try_emplace({&saved, form}, nullptr);
    if (!is_new) return *known->second;
    Step& step = *steps.emplace_back(std::make_unique<Step>());
    known->second = &step;
    step.is_kept = form != nullptr;
    const bool gained_names =
        form != nullptr && saved.layout == "integer" && !form->enumerators.empty();
    if (form != nullptr && !gained_names && saved.layout != layout_of(*form))
      refuse(describe(&written), describe(path, layout_of(*form)));
    if (++depth_ > deepest_value) refuse_malformed();
    if (saved.layout != "struct") {
      plan_parameters(step, saved, form, path);
    } else if (form != nullptr) {
      plan_fields(step, saved, *form, path);
    } else {
      for (const SavedPlace* const field : saved.parts) add_part(step, plan(*field, nullptr, {}));
      step.kind = Does::each;
    }
    --depth_;
    if (gained_names) step.kind = Does::numbered_enum;
    return step;
  }

 private:
  // What has no bytes and leaves none needs no step, so a file cannot ask for work without them.
  static void add_part(Step& whole, const Step& part, std::size_t field = 0) {
    if (part.is_kept || !has_no_bytes(part)) whole.parts.push_back({&part, field});
  }

  void plan_parameters(Step& step, const SavedPlace& saved, const Form* form,
                       const std::string& path) {
    const auto rule = std::ranges::find(layout_rules, saved.layout, &LayoutRule::layout);
    if (rule == layout_rules.end() || (rule->parts >= 0 && std::ssize(saved.parts) != rule->parts))
      refuse_malformed();
    const Form* const holder =
        form != nullptr && form->shape == Shape::map ? form->slots->form : form;
    const std::size_t count =
        holder != nullptr && rule->parts < 0 ? holder->slot_count : saved.parts.size();
    for (std::size_t i = 0; i != std::max(count, saved.parts.size()); ++i) {
      const Form* const part = holder != nullptr && i < count ? holder->slots[i].form : nullptr;
      const std::string inner = path + "/" + std::to_string(i);
      if (i == count) refuse(describe(saved.parts[i]), describe(nullptr));
      if (i == saved.parts.size()) refuse(describe(nullptr), describe(inner, layout_of(*part)));
      const Step& planned = plan(*saved.parts[i], part, inner);
      if (rule->kind == Does::one && part != nullptr) require_name(*saved.parts[i], *part, inner);
      rule->kind == Does::one ? step.parts.push_back({&planned}) : add_part(step, planned);
    }
    if (saved.layout == "complex" && !step.parts.empty()) step.parts.push_back(step.parts[0]);
    step.kind = rule->kind;
    step.size = rule->size;
  }

  void require_name(const SavedPlace& saved, const Form& alternative, const std::string& path) {
    const std::string name = alternative.shape == Shape::record ? stored_name(alternative) : "";
    const std::string named = name.empty() ? "" : "named " + name;
    if (saved.name != named) {
      refuse(describe(saved.path, saved.name.empty() ? saved.layout : saved.name),
             describe(path, named.empty() ? layout_of(alternative) : named));
    }
  }

  // The fields that remain keep their order.
  void plan_fields(Step& step, const SavedPlace& saved, const Form& form, const std::string& path) {
    const auto path_of = [&](const Form::Slot* slot) { return (path + ".").append(slot->name); };
    const auto refuse_at = [&](const SavedPlace* field, const Form::Slot* slot) {
      refuse(describe(field), slot != form.end() ? describe(path_of(slot), layout_of(*slot->form))
                                                 : describe(nullptr));
    };
    step.size = form.slot_count;
    const Form::Slot* slot = form.begin();
    const auto pass_added_until = [&](std::optional<std::string_view> name) {
      while (slot != form.end() && slot->name != name && was_added(form.changes, slot->name))
        ++slot;
    };
    for (const SavedPlace* const field : saved.parts) {
      const Change* const change = find_change(form.changes, field->name);
      if (change != nullptr && change->field.empty()) {
        add_part(step, plan(*field, nullptr, {}));
        continue;
      }
      const std::string_view name = change != nullptr ? change->field : field->name;
      pass_added_until(name);
      if (slot == form.end() || slot->name != name) refuse_at(field, slot);
      add_part(step, plan(*field, slot->form, path_of(slot)),
               static_cast<std::size_t>(slot - form.begin()));
      ++slot;
    }
    pass_added_until(std::nullopt);
    if (slot != form.end()) refuse_at(nullptr, slot);
  }

  std::string describe(std::string_view path, std::string_view layout) const {
    return to_text(Path{type_name_ + std::string{path} + " (" + std::string{layout} + ")"});
  }
  std::string describe(const SavedPlace* place) const {
    return place != nullptr ? describe(place->path, place->layout) : "no more fields";
  }

  [[noreturn]] void refuse(const std::string& then, const std::string& now) const {
    throw Error{printable(type_name_) + " has changed since it was saved: the file has " + then +
                " where the struct has " + now +
                "; say how with PLEACH_ADDED, PLEACH_RENAMED or PLEACH_REMOVED, or load it with "
                "the old struct"};
  }

  std::string type_name_;
  std::map<std::pair<const SavedPlace*, const Form*>, const Step*> planned_;
  int depth_ = 0;
};

// Follows steps. What is not kept is written too, and then cut off.
class Drafter : public ByteWriter {
 public:
  explicit Drafter(Decoder& in) : in_{in} {}

  void follow(const Step& step) {
    if (++depth_ > deepest_place) Decoder::refuse("a value nests more than 1000 deep");
    switch (step.kind) {
      case Does::fixed:
        bytes += in_.take(step.size);
        break;
      case Does::numbered_enum:
        text("");
        [[fallthrough]];
      case Does::integer:
        copy_integer();
        break;
      case Does::named_enum:
        if (copy_text().empty()) copy_integer();
        break;
      case Does::text:
        copy_text();
        break;
      case Does::node:
        copy_handle();
        break;
      case Does::each:
        follow_parts(step);
        break;
      case Does::fields:
        follow_fields(step);
        break;
      case Does::one:
        follow(*step.parts[copy_choice(step.parts.size())].step);
        break;
      case Does::optional:
        if (copy_choice(2) == 1) follow_parts(step);
        break;
      case Does::many:
        follow_elements(step);
    }
    --depth_;
  }

 private:
  void copy_integer() {
    const std::string_view first = in_.take(1);
    bytes += first;
    if ((first[0] & 0x80) != 0) count<WidestUnsigned>(in_.number<WidestUnsigned>());
  }

  std::string_view copy_text() {
    const std::string_view value = in_.text();
    text(value);
    return value;
  }

  std::size_t copy_choice(std::size_t options) {
    const std::size_t chosen = in_.choice(options);
    count(chosen);
    return chosen;
  }

  void copy_handle() {
    const std::size_t back = in_.choice(in_.nodes.size() + 1);
    count(back != 0 ? in_.nodes.size() + 1 - back : 0);
  }

  void follow_parts(const Step& step) {
    for (const Step::Part& part : step.parts) follow(*part.step);
  }

  void follow_fields(const Step& step) {
    for (const Step::Part& part : step.parts) {
      const std::size_t before = bytes.size();
      count(part.field);
      follow(*part.step);
      if (!part.step->is_kept) bytes.resize(before);
    }
    count(step.size);
  }

  void follow_elements(const Step& step) {
    std::size_t left = in_.count();
    for (count(left); left != 0; --left) {
      const std::size_t unread = in_.rest().size();
      const std::size_t begin = bytes.size();
      follow_parts(step);
      in_.take(in_.rest().size() == unread ? 1 : 0);
      end_element(begin);
    }
  }

  Decoder& in_;
  int depth_ = 0;
};

}  // namespace

Upgrade::Upgrade(const Schema& saved, const Form* current) {
  const SavedPlaces places{saved.entries};
  Planner planner{saved.name};
  planner.plan(places.root(), current, "");
  steps_ = std::move(planner.steps);
}

std::string Upgrade::draft(Decoder& in) const {
  Drafter drafter{in};
  drafter.follow(*steps_.front());
  return std::move(drafter.bytes);
}

bool Upgrade::drops_fields() const {
  return std::ranges::any_of(steps_, [](const auto& step) { return !step->is_kept; });
}

}  // namespace pleach::detail
