// Turns a node's fields into bytes that are the same on any machine, as docs/formats.md specifies.
#pragma once

#include <pleach/node/detail/bytes/byte_writer.hpp>
#include <pleach/structure/detail/outline.hpp>

#include <functional>

namespace pleach::detail {

class Encoder : public ByteWriter {
 public:
  // For saving: every field is written, and a handle as the number that this gives.
  std::function<std::uint64_t(const Node*)> number_of;
  // For a digest, in its place: only what an outline hashes is written, and the rest is listed
  // here.
  std::vector<Item>* items = nullptr;

  // A digest leaves a node's large runs of memory where they are: each belongs at `bytes[at]`.
  struct Borrowed {
    std::size_t at;
    std::string_view memory;
  };
  std::vector<Borrowed> borrowed;

  // If set, it is offered each large collection that is in none of the node's scopes, after its
  // count, and says whether it has dealt with the elements.
  std::function<bool(AnyValue)> take_elements;

  // The elements of a collection's leaf, for a digest.
  static std::string leaf_fields(const Node& leaf, std::vector<Item>& items);

  void fields(const Node& node) { fields(node.fields(), Op::use, Role::variable); }
  void name(const Node& variable);
  void exactly(AnyValue value);

 private:
  void write(AnyValue value, Op op);
  void fields(AnyValue record, Op op, Role also_skipped);
  void view(const Form::Slot& field, AnyValue value);
  void parts(AnyValue whole, Op op);
  void element(Shape container, AnyValue value, Op op);
  void leaf(AnyValue value);
  void integer_or_name(AnyValue value);
  void memory(std::string_view run);

  int depth_ = 0, open_scopes_ = 0;
  bool may_borrow_ = true;
};

}  // namespace pleach::detail
