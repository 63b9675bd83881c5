#include "persist/results/names.hpp"

#include "persist/results/format.hpp"
#include "persist/schemas.hpp"

namespace pleach::detail::stored {
namespace {

std::string tag_for(const Encoder& description, std::size_t size) {
  return std::string{as_text(Sha256{}(description.bytes)).substr(0, size)};
}

[[noreturn]] void refuse_undeclared(const char* what) {
  Decoder::refuse(std::string{"it needs "} + what +
                  " that is not declared, or whose types have changed");
}

}  // namespace

void Names::add(std::string_view name, const DeclaredCell& declared,
                std::span<const Loadable> node_types) {
  const Table& table = cells_.table(*declared.type);
  by_table_.resize(std::max(by_table_.size(), table.position + 1));
  const std::string what =
      (declared.type->is_input() ? "the input " : "the query ") + declared.type->name();
  const Named<DeclaredCell>& added = declared_.emplace_back(Named<DeclaredCell>{
      declared,
      claim(name, what, of(table) != nullptr, {declared.keys, declared.value_form}, node_types)});
  by_tag_.emplace(added.tag, &added);
  by_table_[table.position] = &added;
}

void Names::add(std::string_view name, const DeclaredDiagnostic& declared,
                std::span<const Loadable> node_types) {
  const std::string what = "the diagnostic " + short_name(declared.type->info());
  diagnostics_.push_back(
      {declared, claim(name, what, of(*declared.type) != nullptr, {declared.form}, node_types)});
}

std::string Names::claim(std::string_view name, const std::string& what, bool is_declared,
                         std::initializer_list<const Form*> forms,
                         std::span<const Loadable> node_types) {
  if (const auto taken = names_.find(name); taken != names_.end()) {
    throw Error{"the name " + to_text(std::string{name}) + " is used twice, for " + taken->second +
                " and " + what + "; give each its own"};
  }
  if (is_declared) {
    throw Error{what + " is declared twice, the second time as " + to_text(std::string{name})};
  }
  for (const Loadable& loadable : node_types) {
    if (!schema_of(*loadable.form).name.empty())
      loadables_.emplace(tag_of(*loadable.form), loadable);
  }
  names_.emplace(name, what);
  Encoder description;
  description.text("pleach results " + std::to_string(int{format_version}));
  description.text(version_);
  description.text(name);
  for (const Form* const form : forms) write_places(description, schema_of(*form));
  return tag_for(description, name_size);
}

const Named<DeclaredDiagnostic>* Names::of(const TypeId& diagnostic) const {
  const auto found = std::ranges::find_if(
      diagnostics_, [&](const auto& each) { return *each.type == diagnostic; });
  return found != diagnostics_.end() ? &*found : nullptr;
}

const DeclaredCell& Names::read_cell(Decoder& in) const {
  const auto found = by_tag_.find(in.take(name_size));
  if (found == by_tag_.end()) refuse_undeclared("an input or query");
  return *found->second;
}

const DeclaredDiagnostic& Names::read_diagnostic(Decoder& in) const {
  const auto found =
      std::ranges::find(diagnostics_, in.take(name_size), &Named<DeclaredDiagnostic>::tag);
  if (found == diagnostics_.end()) refuse_undeclared("a diagnostic");
  return *found;
}

const Loadable& Names::read_node_type(Decoder& in) const {
  const auto found = loadables_.find(in.take(node_tag_size));
  if (found == loadables_.end()) {
    Decoder::refuse(
        "it has a node type that has changed, or stands in a Ref<> and is not listed as in "
        "query<f, Extra...>");
  }
  return found->second;
}

const std::string& Names::tag_of(const Node& node) {
  if (!node_tags_.contains(&node.form()))
    Schemas{}.number_of(node);  // It refuses a type with no name.
  return tag_of(node.form());
}

const std::string& Names::tag_of(const Form& node_type) {
  if (const auto known = node_tags_.find(&node_type); known != node_tags_.end())
    return known->second;
  const Schema schema = schema_of(node_type);
  const TypeId type{*node_type.type};
  if (node_types_.try_emplace(schema.name, type).first->second != type)
    refuse_shared_name(schema, *node_type.type);
  Encoder description;
  description.text(schema.name);
  write_places(description, schema);
  return node_tags_[&node_type] = tag_for(description, node_tag_size);
}

}  // namespace pleach::detail::stored
