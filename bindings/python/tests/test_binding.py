"""Tests the installed package."""

from pathlib import Path
from unittest import TestCase

from tree_sitter import Language, Parser, Query, QueryCursor

import tree_sitter_ptx as ptx

PTX = Language(ptx.language())
ROOT = Parser(PTX).parse((Path(__file__).parents[2] / "scale.ptx").read_bytes()).root_node


def captured(query: str, name: str) -> list[bytes | None]:
    matches = QueryCursor(Query(PTX, query)).matches(ROOT)
    return [node.text for _, captures in matches for node in captures.get(name, [])]


class Binding(TestCase):
    def test_parses_a_file(self) -> None:
        self.assertFalse(ROOT.has_error)
        opcodes = captured("(instruction opcode: _ @op)", "op")
        self.assertEqual(opcodes, [b"ld", b"ld", b"mul", b"st", b"ret"])

    def test_ships_queries_that_this_runtime_accepts(self) -> None:
        self.assertEqual(captured(ptx.TAGS_QUERY, "name")[:1], [b"scale"])
        for query in ptx.HIGHLIGHTS_QUERY, ptx.INJECTIONS_QUERY, ptx.LOCALS_QUERY:
            self.assertTrue(QueryCursor(Query(PTX, query)).matches(ROOT))
