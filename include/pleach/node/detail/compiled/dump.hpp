#pragma once

#include <pleach/node/dump.hpp>

#include <cstdio>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE void dump_node(const Node* node) {
  Printer out{4096};
  print_node(out, node);
  std::fprintf(stderr, "%s\n", std::move(out).finish().c_str());
}

}  // namespace pleach::detail
