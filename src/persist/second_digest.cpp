// Version 2 of the digest, as docs/formats.md specifies it: a sketch whose hash is SHA-256. It uses
// no summaries, whose limits would become part of the format.
#include <pleach/structure/detail/sketcher.hpp>

#include "persist/digests.hpp"
#include "persist/schemas.hpp"

namespace pleach::detail {
namespace {

class ShaHasher {
 public:
  using Value = Digest;

  explicit ShaHasher(bool variable_fields) : variable_fields_{variable_fields} {}

  Digest operator()(char tag, std::initializer_list<Digest> values) {
    message_.assign(1, tag);
    for (const Digest& value : values) message_ += as_text(value);
    return sha256_(message_);
  }

  Digest own(const Node& node, std::uint64_t /*outlined*/) {
    std::vector<Item> unused;
    Encoder out;
    out.items = &unused;
    out.bytes = "n";
    const std::size_t type = schemas_.number_of(node);
    out.text(schemas_.all()[type].name);
    if (variable_fields_ || !node.is_variable()) out.fields(node);
    return hash_message(sha256_, out, 0);
  }

 private:
  bool variable_fields_;
  Schemas schemas_;
  Sha256 sha256_;
  std::string message_;
};

}  // namespace

Digest second_digest(const Node& root, const Compare& options) {
  ShaHasher hash{options.variable_fields};
  const auto sketch = Sketcher{hash, options.variable_fields}(root);
  Encoder out;
  write_heading(out, 2, options);
  out.bytes += as_text(sketch.shape());
  for (const auto& [symbol, positions] : sketch.free()) {
    out.bytes += as_text(positions.hash);
    if (positions.first.is_identity() || options.map_free_variables) {
      out.bytes += 'm';
    } else {
      const Node& variable = positions.first.variable();
      out.bytes += 'f';
      out.name(variable);
    }
  }
  return Sha256{}(out.bytes);
}

}  // namespace pleach::detail
