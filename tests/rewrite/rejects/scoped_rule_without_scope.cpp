// error: rewrite_scoped takes a rule (const Ref<T>& node, const pleach::Scope& scope)
#include <pleach/rewrite/scoped.hpp>

void pass(const pleach::Ref<>& root) {
  pleach::rewrite_scoped(root, [](const pleach::Ref<>& node) { return node; });
}
