"""Makes gdb print a pleach::Ref as its node and fields. Load it with `source`.

It reads memory and calls nothing, so it works on a core dump too.
"""

from __future__ import annotations

from collections.abc import Iterator

import gdb


def node_type_name(kind: gdb.Value) -> str:
    """The name as gdb knows it, which the node's own lacks in an anonymous namespace."""
    # A std::type_info is a pointer to its virtual table, and then one to its mangled name.
    words = kind["id"]["info_"].cast(gdb.lookup_type("char").pointer().pointer())
    mangled = words[1].string().lstrip("*")
    spelled = gdb.execute(f"demangle -l c++ _ZTS{mangled}", to_string=True) or ""
    return spelled.strip().removeprefix("typeinfo name for ")


def members(value: gdb.Value) -> Iterator[tuple[str, gdb.Value]]:
    """Those of a struct, its bases' first."""
    for field in value.type.strip_typedefs().fields():
        if field.is_base_class:
            yield from members(value.cast(field.type))
        elif hasattr(field, "bitpos") and not field.artificial:
            yield field.name or "", value[field]


class RefPrinter:
    """A handle, as the name of its node's type and that node's members."""

    def __init__(self, ref: gdb.Value) -> None:
        self._node = ref["node_"]

    def to_string(self) -> str:
        if not self._node:
            return "null"
        return node_type_name(self._node["kind"]).replace("(anonymous namespace)::", "")

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        if not self._node:
            return
        kind = self._node["kind"]
        try:
            node_type = gdb.lookup_type(node_type_name(kind))
        except gdb.error:
            return  # It is local to a function, or its library has no debug information.
        address = gdb.Value(int(self._node) + int(kind["offset"]))
        yield from members(address.cast(node_type.pointer()).dereference())


def find_printer(value: gdb.Value) -> RefPrinter | None:
    name = value.type.strip_typedefs().tag or ""
    return RefPrinter(value) if name.startswith("pleach::Ref<") and name.endswith(">") else None


gdb.pretty_printers.append(find_printer)
