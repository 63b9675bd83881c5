#include "persist/encoder.hpp"

#include <pleach/node/detail/bytes/decoder.hpp>

namespace pleach::detail {

void Encoder::name(const Node& variable) {
  Keep keep;
  exactly(name_slot(variable).of(variable.fields(), keep));
}

std::string Encoder::leaf_fields(const Node& leaf, std::vector<Item>& items) {
  Encoder out;
  out.items = &items;
  out.may_borrow_ = false;
  AnyParts elements{chunks::elements_in(leaf)};
  for (std::size_t i = 0; i != elements.size(); ++i) out.write(elements[i], Op::use);
  return std::move(out.bytes);
}

void Encoder::write(AnyValue value, Op op) {
  if (value.form->derived_type != nullptr)
    require_whole(value.form->derived_type(value.address), "saved or digested");
  switch (value.form->shape) {
    case Shape::handle:
      return items != nullptr ? push(*items, {op, node_in(value)})
                              : count(number_of(node_in(value)));
    case Shape::integer:
      return integer_or_name(value);
    case Shape::floating:
      return little_endian(value.address, value.form->size);
    case Shape::string:
      count(value.as<std::string>().size());
      return memory(value.as<std::string>());
    case Shape::leaf:
      return leaf(value);
    case Shape::record:
      return fields(value, op, Role::ignore);
    default:
      return parts(value, op);
  }
}

void Encoder::exactly(AnyValue value) {
  std::vector<Item>* const outer = std::exchange(items, nullptr);
  write(value, Op::use);
  items = outer;
}

void Encoder::fields(AnyValue record, Op op, Role also_skipped) {
  if (++depth_ > deepest_value) {
    throw LimitError{"a " + short_name(*record.form->type) +
                     " nests more than 1000 deep within one node; make it a node type"};
  }
  const bool outer_may_borrow = may_borrow_;
  for (const Form::Slot& field : *record.form) {
    Keep copy;
    if (items == nullptr) {
      write(field.of(record, copy), op);
      continue;
    }
    mark(*items, Op::open, field.opens);
    open_scopes_ += field.opens;
    if (field.role != Role::ignore && field.role != also_skipped) {
      const AnyValue value = field.of(record, copy);
      may_borrow_ = outer_may_borrow && copy.large == nullptr;
      field.view != nullptr ? view(field, value) : write(value, op_under(field.role, op));
    }
    mark(*items, Op::close, field.closes);
    open_scopes_ -= field.closes;
  }
  may_borrow_ = outer_may_borrow;
  --depth_;
}

void Encoder::view(const Form::Slot& field, AnyValue value) {
  Keep keep;
  exactly(field.view(value.address, keep));
}

void Encoder::parts(AnyValue whole, Op op) {
  const Form& form = *whole.form;
  AnyParts parts{whole};
  if (form.tag != nullptr) count(parts.tag());
  if (form.is_divisible && take_elements && items != nullptr && op == Op::use &&
      open_scopes_ == 0 && parts.size() > chunks::most_to_list && take_elements(whole)) {
    return;
  }
  if (form.is_block && form.is_chunked) {
    for (std::size_t i = 0; i != parts.size(); ++i) bytes += parts[i].as<char>();
    return;
  }
  if (form.is_block &&
      (form.slots->form->size == 1 || std::endian::native == std::endian::little)) {
    if (parts.size() != 0) memory({&parts[0].as<char>(), parts.size() * form.slots->form->size});
    return;
  }
  const bool is_container = form.rules().holds == Holds::many && form.shape != Shape::optional;
  for (std::size_t i = 0; i != parts.size(); ++i) {
    is_container ? element(form.shape, parts[i], op) : write(parts[i], op);
  }
}

void Encoder::element(Shape container, AnyValue value, Op op) {
  const std::size_t before = bytes.size();
  if (container == Shape::map) {
    exactly(key_in(value));
    write(value_in(value), op);
  } else {
    container == Shape::set ? exactly(value) : write(value, op);
  }
  if (items == nullptr) end_element(before);
}

void Encoder::leaf(AnyValue value) {
  if (value.form->leaf_bytes != nullptr) {
    const auto [head, rest] = value.form->leaf_bytes(value.address);
    count(head.size() + rest.size());
    bytes += head;
    memory(rest);
  } else if (value.form->is_identity && items != nullptr) {
    items->push_back({Op::identity, value.address});
  } else if (value.form->is_identity) {
    for (const std::uint64_t& word : std::bit_cast<Bits128>(value.as<Identity>())) {
      little_endian(&word, sizeof word);
    }
  } else if (*value.form->type != typeid(std::monostate)) {
    throw_no_bytes(*value.form->type);
  }
}

void Encoder::integer_or_name(AnyValue value) {
  const AnyInteger number = integer_in(value);
  if (!value.form->enumerators.empty()) {
    const std::string_view name = enumerator_name(value.form->enumerators, number.bits);
    text(name);
    if (!name.empty()) return;
  }
  integer(number);
}

// What is written `exactly` may be a temporary, and so is always copied.
void Encoder::memory(std::string_view run) {
  if (items != nullptr && may_borrow_ && run.size() > 1024) {
    borrowed.push_back({bytes.size(), run});
  } else {
    bytes += run;
  }
}

}  // namespace pleach::detail
