// What has been declared, and the tags that stand for it in the stores. A tag covers the layout of
// the types concerned, so a struct that has changed finds nothing that the old one stored.
#pragma once

#include <pleach/persist/detail/declared.hpp>
#include <pleach/query/detail/graph/cells.hpp>

#include <deque>
#include <map>

namespace pleach::detail::stored {

template <class Declared>
struct Named : Declared {
  std::string tag;
};

/// Declarations come while no get is under way, so any thread may look one up.
class Names {
 public:
  Names(Cells& cells, std::string version) : cells_{cells}, version_{std::move(version)} {}

  void add(std::string_view name, const DeclaredCell& declared,
           std::span<const Loadable> node_types);
  void add(std::string_view name, const DeclaredDiagnostic& declared,
           std::span<const Loadable> node_types);

  /// Null if it is not declared.
  const Named<DeclaredCell>* of(Id cell) const { return of(cells_.table_of(cell)); }
  const Named<DeclaredDiagnostic>* of(const TypeId& diagnostic) const;

  const std::deque<Named<DeclaredDiagnostic>>& diagnostics() const { return diagnostics_; }

  /// These take a tag off `in`, and throw `Error` if it is unknown.
  const DeclaredCell& read_cell(Decoder& in) const;
  const DeclaredDiagnostic& read_diagnostic(Decoder& in) const;
  const Loadable& read_node_type(Decoder& in) const;

  /// This needs the engine's lock. Throws `Error` if the type has no stored name, or shares it.
  const std::string& tag_of(const Node& node);

 private:
  const Named<DeclaredCell>* of(const Table& table) const {
    return table.position < by_table_.size() ? by_table_[table.position] : nullptr;
  }

  std::string claim(std::string_view name, const std::string& what, bool is_declared,
                    std::initializer_list<const Form*> forms, std::span<const Loadable> node_types);
  const std::string& tag_of(const Form& node_type);

  Cells& cells_;
  const std::string version_;
  std::map<std::string, std::string, std::less<>> names_;  // with what each is the name of
  std::deque<Named<DeclaredCell>> declared_;
  std::vector<const Named<DeclaredCell>*> by_table_;
  std::unordered_map<std::string_view, const DeclaredCell*> by_tag_;
  std::deque<Named<DeclaredDiagnostic>> diagnostics_;
  std::unordered_map<std::string_view, Loadable> loadables_;
  std::unordered_map<const Form*, std::string> node_tags_;
  std::map<std::string, TypeId> node_types_;  // by stored name
};

}  // namespace pleach::detail::stored
