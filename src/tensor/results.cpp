#include <pleach/tensor/operator.hpp>

#include "support/errors.hpp"
#include "tensor/arena.hpp"

#include <algorithm>
#include <utility>

namespace pleach::tensor {
namespace {

std::string size_text(std::size_t bytes) {
  for (const auto& [shift, unit] : {std::pair{30U, " GiB"}, {20U, " MiB"}, {10U, " KiB"}}) {
    if (bytes != 0 && bytes % (std::size_t{1} << shift) == 0) {
      return std::to_string(bytes >> shift) + unit;
    }
  }
  return support::counted(bytes, "byte");
}

[[noreturn]] void refuse(const std::string& subject, std::size_t limit) {
  throw Error(subject + " is over the limit of " + size_text(limit) +
              "; raise it with --max-result, or in the library with MaxResult or max_result");
}

}  // namespace

Results::Results(const std::vector<Type>& types, std::size_t max_result, const detail::Arena* arena)
    : max_result_{max_result}, arena_{arena} {
  slots_.reserve(types.size());
  for (const Type& type : types) {
    std::optional<Shape> shape = fixed_shape(type);
    if (!shape) throw Error("its type rule left the shape of " + to_string(type) + " open");
    slots_.push_back({type.element, std::move(*shape)});
    if (byte_count(type.element, slots_.back().shape) > max_result) {
      refuse("the result, " + to_string(type) + ',', max_result);
    }
  }
}

void Results::share(const Tensor& source, std::size_t index) {
  Slot& slot = slots_[checked(index)];
  source.expect(slot.element);
  Tensor view = source.reshaped(slot.shape);
  slot.written = true;
  if (lent_scratch_ != nullptr) {
    std::copy(view.bytes().begin(), view.bytes().end(), slot.value->storage().begin());
  } else {
    slot.value = std::move(view);
    slot.shared = true;
  }
}

std::size_t Results::checked(std::size_t index) const {
  if (index >= slots_.size()) throw Error("there is no output " + std::to_string(index));
  return index;
}

Tensor Results::uninitialised(ElementType element, const Shape& shape) const {
  if (arena_ == nullptr) return {element, shape};
  return {element, shape, arena_->allocate(byte_count(element, shape))};
}

const Tensor& Results::allocate(std::size_t index) {
  Slot& slot = slots_[checked(index)];
  if (slot.shared)
    throw Error("output " + std::to_string(index) + " is shared, so it is read-only");
  if (!slot.value) slot.value = uninitialised(slot.element, slot.shape);
  slot.written = true;
  return *slot.value;
}

void* Results::reserve(std::size_t count, std::size_t each) {
  if (count > (max_result_ - scratch_bytes_) / each) refuse("its working memory", max_result_);
  const std::size_t bytes = count * each;
  scratch_bytes_ += bytes;
  std::vector<Tensor>& blocks = lent_scratch_ != nullptr ? *lent_scratch_ : own_scratch_;
  if (scratch_used_ == blocks.size()) blocks.emplace_back();
  Tensor& block = blocks[scratch_used_++];
  if (block.bytes().size() < bytes) {
    block = uninitialised(ElementType::uint8, {static_cast<std::int64_t>(bytes)});
  }
  return block.storage().data();
}

void Results::begin() {
  scratch_used_ = scratch_bytes_ = 0;
  for (Slot& slot : slots_) slot.written = false;
}

bool Results::empty() const {
  return std::all_of(slots_.begin(), slots_.end(),
                     [](const Slot& slot) { return element_count(slot.shape) == 0; });
}

void Results::check_written() const {
  for (const Slot& slot : slots_) {
    if (!slot.written && element_count(slot.shape) != 0) {
      throw Error("its kernel did not write output " + std::to_string(&slot - slots_.data()));
    }
  }
}

std::vector<Tensor> Results::finish() {
  check_written();
  std::vector<Tensor> values;
  values.reserve(slots_.size());
  for (Slot& slot : slots_) {
    values.push_back(slot.value ? std::move(*slot.value) : Tensor{slot.element, slot.shape});
  }
  return values;
}

}  // namespace pleach::tensor
