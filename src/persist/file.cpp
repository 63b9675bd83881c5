// The saved file, as docs/formats.md specifies it.
#include <pleach/node/detail/bytes/positions.hpp>
#include <pleach/node/detail/walk.hpp>
#include <pleach/persist/save.hpp>

#include "persist/encoder.hpp"
#include "persist/schemas.hpp"
#include "persist/sha256.hpp"
#include "persist/upgrade.hpp"

namespace pleach {
namespace detail {
namespace {

constexpr std::string_view magic = "\x89PLEACH\n";
constexpr char version = 1;
constexpr std::size_t checksum_size = 32;

// What lies between the version and the checksum.
std::string_view verified_body(std::string_view bytes) {
  if (bytes.starts_with("pleach text "))
    Decoder::refuse("this is not a saved graph but its text; read it with pleach::load_text");
  if (!bytes.starts_with(magic) && !magic.starts_with(bytes))
    Decoder::refuse("these bytes are not a saved graph");
  const std::size_t head = magic.size() + 1;
  if (bytes.size() >= head && bytes[magic.size()] != version) {
    Decoder::refuse("it has format version " +
                    std::to_string(static_cast<unsigned char>(bytes[magic.size()])) +
                    ", and this Pleach reads version 1");
  }
  const std::size_t end = bytes.size() - checksum_size;
  if (bytes.size() < head + checksum_size ||
      as_text(Sha256{}(bytes.substr(0, end))) != bytes.substr(end)) {
    Decoder::refuse("it is truncated or damaged: its checksum does not match");
  }
  return bytes.substr(head, end - head);
}

struct SavedType {
  std::string name;
  const Loadable* loadable;        // null if the type is not known
  std::optional<Upgrade> upgrade;  // unless it is as it was saved
};

[[noreturn]] void refuse_unknown(const std::string& name) {
  Decoder::refuse("it has the unknown node type " + to_text(name) +
                  "; add that to the types of load<Root, Extra...>");
}

std::vector<SavedType> read_types(Decoder& in, std::span<const Loadable> known) {
  std::multimap<std::string, std::pair<Schema, const Loadable*>, std::less<>> by_name;
  for (const Loadable& loadable : known) {
    if (const Schema schema = schema_of(*loadable.form); !schema.name.empty()) {
      by_name.emplace(schema.name, std::pair{schema, &loadable});
    }
  }
  std::vector<SavedType> types;
  for (std::size_t left = in.count(); left != 0; --left) {
    const Schema saved{std::string{in.text()}, in.read<std::vector<Schema::Entry>>()};
    if (by_name.count(saved.name) > 1) {
      Decoder::refuse("two node types are stored as " + to_text(saved.name) +
                      "; give one another name with PLEACH_NAME");
    }
    SavedType& type = types.emplace_back(SavedType{saved.name, nullptr, std::nullopt});
    if (const auto found = by_name.find(saved.name); found == by_name.end()) {
      type.upgrade.emplace(saved, nullptr);
    } else {
      type.loadable = found->second.second;
      if (found->second.first.entries != saved.entries)
        type.upgrade.emplace(saved, type.loadable->form);
    }
  }
  return types;
}

// A type may be unknown if only removed fields lead to it.
void require_known(const std::vector<SavedType>& types) {
  const auto unknown = std::ranges::find(types, nullptr, &SavedType::loadable);
  const auto drops = [](const SavedType& type) {
    return type.loadable != nullptr && type.upgrade && type.upgrade->drops_fields();
  };
  if (unknown != types.end() && std::ranges::none_of(types, drops)) refuse_unknown(unknown->name);
}

// Null for a node of an unknown type.
Ref<> read_node(Decoder& in, const SavedType& type, Factory& nodes) {
  if (!type.upgrade) return type.loadable->read(nodes, in);
  const std::string draft = type.upgrade->draft(in);
  if (type.loadable == nullptr) return nullptr;
  const std::string_view rest = in.rest();
  in.turn_to(draft, true);
  Ref<> node = type.loadable->read(nodes, in);
  in.turn_to(rest, false);
  return node;
}

Ref<> read_nodes(Decoder& in, const std::vector<SavedType>& types, Factory& nodes) {
  require_known(types);
  const SavedType* type = nullptr;
  for (std::size_t left = in.count(); left != 0; --left) {
    type = &types[in.choice(types.size())];
    try {
      in.nodes.push_back(read_node(in, *type, nodes));
    } catch (const Error& error) {
      const std::string field = in.field_name.empty() ? "" : std::string{"."}.append(in.field_name);
      Decoder::refuse("in " + printable(type->name) + field + ", " + error.what());
    }
  }
  if (type == nullptr || !in.at_end()) Decoder::refuse("it does not end with a root node");
  if (type->loadable == nullptr) refuse_unknown(type->name);
  return in.nodes.back();
}

}  // namespace

Ref<> load(Factory& nodes, std::string_view bytes, std::span<const Loadable> known) {
  try {
    Decoder in{verified_body(bytes)};
    return read_nodes(in, read_types(in, known), nodes);
  } catch (const Error& error) {
    throw Error{std::string{"cannot load the graph: "} + error.what()};
  }
}

}  // namespace detail

std::string save(const Ref<>& root) {
  using namespace detail;
  Schemas schemas;
  Positions positions{node_of(root)};
  Encoder body;
  body.number_of = [&](const Node* held) {
    return held != nullptr ? positions.size() + 1 - positions.find(*held) : 0;
  };
  walk_post_order(
      node_of(root), [&](const Node& node) { return positions.find(node) == 0; },
      [&](const Node& node) {
        body.count(schemas.number_of(node));
        body.fields(node);
        positions.add(node);
      },
      /*ignored_too=*/true);

  Encoder file;
  file.bytes.append(magic) += version;
  file.count(schemas.all().size());
  for (const Schema& schema : schemas.all()) {
    file.text(schema.name);
    write_places(file, schema);
  }
  file.count(positions.size());
  file.bytes.reserve(file.bytes.size() + body.bytes.size() + checksum_size);
  file.bytes += body.bytes;
  file.bytes += as_text(Sha256{}(file.bytes));
  return std::move(file.bytes);
}

}  // namespace pleach
