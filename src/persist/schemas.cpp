#include "persist/schemas.hpp"

#include <pleach/node/detail/store/notes.hpp>

namespace pleach::detail {

// Compilers spell the arguments of templates differently, and local names are not unique.
std::string stored_name(const Form& record) {
  if (record.given_name != nullptr) return record.given_name();
  const std::string qualified = qualified_name(*record.type);
  return TypeId{*record.type}.is_local() || qualified.find('<') != std::string::npos ? ""
                                                                                     : qualified;
}

std::string layout_of(const Form& form) {
  if (!form.enumerators.empty()) return "enum";
  if (form.shape == Shape::floating) return "float" + std::to_string(form.digits);
  if (form.is_block && form.slots->form->size == 1) return "octets";
  if (form.is_identity && !form.has_leaf_traits) return "identity";
  if (*form.type == typeid(std::monostate) && !form.has_leaf_traits) return "nothing";
  return form.rules().stored_as;
}

namespace {

class Describer {
 public:
  std::vector<Schema::Entry> entries;

  void add(const Form& form, const std::string& path) {
    if (form.shape == Shape::record) return add_record(form, path);
    entries.emplace_back(path, layout_of(form));
    const Form& parts = form.shape == Shape::map ? *form.slots->form : form;
    const std::size_t count = form.shape == Shape::complex ? 1 : parts.slot_count;
    const auto place = [&](std::size_t index) { return path + "/" + std::to_string(index); };
    for (std::size_t i = 0; i != count; ++i) add(*parts.slots[i].form, place(i));
    // Alternatives with the same fields, such as empty tags, differ only by name.
    for (std::size_t i = 0; form.rules().holds == Holds::one && i != count; ++i) {
      const Form& part = *parts.slots[i].form;
      if (const std::string name = part.shape == Shape::record ? stored_name(part) : "";
          !name.empty())
        entries.emplace_back(place(i), "named " + name);
    }
  }

 private:
  // A struct within itself refers back to where it began.
  void add_record(const Form& form, const std::string& path) {
    const auto [outer, is_new] = open_.try_emplace(&form, path);
    entries.emplace_back(path, is_new ? "struct" : "struct as at " + outer->second);
    if (!is_new) return;
    for (const Form::Slot& field : form) add(*field.form, (path + ".").append(field.name));
    open_.erase(outer);
  }

  std::map<const Form*, std::string> open_;
};

}  // namespace

Schema schema_of(const Form& form) {
  Describer describer;
  describer.add(form, "");
  return {stored_name(form), std::move(describer.entries)};
}

void write_places(ByteWriter& out, const Schema& schema) {
  out.count(schema.entries.size());
  for (const auto& [path, layout] : schema.entries) {
    out.text(path);
    out.text(layout);
  }
}

void refuse_shared_name(const Schema& schema, const std::type_info& second) {
  throw Error{"two node types are stored as " + to_text(schema.name) + "; give " +
              qualified_name(second) + " another with PLEACH_NAME"};
}

std::size_t Schemas::number_of(const Node& node) {
  if (const auto known = by_kind_.find(node.kind); known != by_kind_.end()) return known->second;
  // An ignored field may lead to another factory, where the same type has another kind.
  const auto number = static_cast<std::size_t>(
      std::find(types_.begin(), types_.end(), node.kind->id) - types_.begin());
  if (number == types_.size()) {
    Schema schema = schema_of(node.form());
    if (schema.name.empty()) {
      throw Error{node.kind->name +
                  " is a template or a local or anonymous type, so it has no name to be stored "
                  "under; give it one with PLEACH_NAME"};
    }
    if (std::any_of(schemas_.begin(), schemas_.end(),
                    [&](const Schema& other) { return other.name == schema.name; })) {
      refuse_shared_name(schema, node.kind->id.info());
    }
    schemas_.push_back(std::move(schema));
    types_.push_back(node.kind->id);
  }
  return by_kind_[node.kind] = number;
}

bool has_namesakes_in_factory(const Node& node) {
  std::vector<std::string> names;
  arena_of(node).for_each_kind([&](const Kind& kind) {
    if (kind.form->given_name != nullptr) {
      names.emplace_back(kind.form->given_name());
    } else if (!kind.id.is_local()) {
      names.emplace_back(kind.name);
    }
  });
  std::sort(names.begin(), names.end());
  return std::adjacent_find(names.begin(), names.end()) != names.end();
}

}  // namespace pleach::detail
