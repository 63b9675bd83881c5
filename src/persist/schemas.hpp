#pragma once

#include <pleach/node/detail/bytes/byte_writer.hpp>
#include <pleach/node/factory.hpp>

namespace pleach::detail {

/// What a saved file says of a node type: its name, and the layout of each place in it.
struct Schema {
  /// "span.line" and "integer"
  using Entry = std::pair<std::string, std::string>;

  std::string name;  ///< Empty if the type needs PLEACH_NAME.
  std::vector<Entry> entries;
};

Schema schema_of(const Form& form);

/// Writes its entries, and not its name.
void write_places(ByteWriter& out, const Schema& schema);

/// Empty if the struct needs PLEACH_NAME.
std::string stored_name(const Form& record);

std::string layout_of(const Form& form);

[[noreturn]] void refuse_shared_name(const Schema& schema, const std::type_info& second);

/// The node types met in one graph, numbered in order.
class Schemas {
 public:
  /// Throws `Error` if the type has no stored name, or another type has the same.
  std::size_t number_of(const Node& node);

  const std::vector<Schema>& all() const { return schemas_; }

 private:
  std::unordered_map<const Kind*, std::size_t> by_kind_;
  std::vector<TypeId> types_;
  std::vector<Schema> schemas_;
};

/// Whether two of the types that this node's factory has made are stored under one name.
bool has_namesakes_in_factory(const Node& node);

}  // namespace pleach::detail
