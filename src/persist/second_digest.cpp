// Version 2 of the digest, as docs/formats.md specifies it: a sketch whose hash is SHA-256. It uses
// no summaries, whose limits would become part of the format. A sketch holds wherever its node
// stands, so a small one is noted whole.
#include <pleach/structure/detail/sketcher.hpp>

#include "persist/digests.hpp"

namespace pleach::detail {
namespace {

class ShaHasher {
 public:
  using Value = Digest;
  using Result = Sketch<ShaHasher>;

  ShaHasher(bool variable_fields, bool with_notes)
      : variable_fields_{variable_fields}, with_notes_{with_notes} {}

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

  const Result::Head* noted(const Node& node, bool in_scope) const {
    return with_notes_ ? Notes{node}.find<Result::Head>(topic_for(in_scope)) : nullptr;
  }

  // A note must also save a node's work for each of its entries. `width` is the parent's.
  bool offer(const Node& node, bool in_scope, const Result& sketch, std::size_t work,
             std::size_t width) const {
    const Result::Head head = sketch.head();
    if (!with_notes_ || head.count > std::min(work, most_entries) ||
        !is_worth_noting(work - head.count, width >= wide)) {
      return false;
    }
    const std::vector<Result::Entry> entries = sketch.entries();
    add_note(node, topic_for(in_scope), head, std::span{entries});
    return true;
  }

 private:
  static constexpr std::size_t most_entries = 64;

  int topic_for(bool in_scope) const {
    return topic(in_scope ? Topic::scoped_sketch : Topic::sketch, variable_fields_);
  }

  bool variable_fields_, with_notes_;
  Schemas schemas_;
  Sha256 sha256_;
  std::string message_;
};

}  // namespace

Digest second_digest(const Node& root, const Compare& options) {
  ShaHasher hash{options.variable_fields, may_use_notes(root)};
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
