#pragma once

#include <pleach/rewrite/detail/scoped_pass.hpp>
#include <pleach/rewrite/scoped.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE detail::Node* const* Binding::earlier(std::size_t count,
                                                           std::string_view field) const {
  return pass_->earlier(*this, count, field);
}

PLEACH_DETAIL_DEFINE const Binding* Scope::find(const Ref<>& variable) const {
  return pass_.find(detail::variable_in(variable, "find the binding of"), depth_);
}

PLEACH_DETAIL_DEFINE std::size_t Scope::uses(const Ref<>& variable) const {
  return pass_.uses(detail::variable_in(variable, "count the uses of"), node_, depth_);
}

PLEACH_DETAIL_DEFINE Ref<> detail::rewrite_with_scopes(const Node& root, ScopedRule rule) {
  return ScopedPass{rule}(root);
}

}  // namespace pleach
