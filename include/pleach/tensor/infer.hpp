#pragma once

#include <pleach/query.hpp>
#include <pleach/tensor/nodes.hpp>

namespace pleach::tensor {

/// The query for the type of an expression: `engine.get<infer_type>(y)`. It reads no `Feed`, and
/// takes each symbol to stand for one size. A type rule is given the values of constants, and what
/// follows from them and from shapes about tensors of up to 64 elements; no larger one is computed.
/// Each operation is typed once, and again only if an operator at or below it gets another
/// `Definition`. Throws `Error`, naming the operator, its inputs' types and its path from `expr`,
/// if one is refused; but not from a branch of an If that need not be taken.
Type infer_type(Query& q, const Expr& expr);

}  // namespace pleach::tensor
