// Runs in a project that has installed the package, beside a copy of scale.ptx.

import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {test} from 'node:test';

import Parser from 'tree-sitter';
import PTX from 'tree-sitter-ptx';

const parser = new Parser();
parser.setLanguage(PTX);
const root = parser.parse(readFileSync('scale.ptx', 'utf8')).rootNode;

/** @param {string} query @param {string} name */
function captured(query, name) {
  const captures = new Parser.Query(PTX, query).captures(root);
  return captures.filter(capture => capture.name === name).map(capture => capture.node.text);
}

test('parses a file', () => {
  assert.equal(root.hasError, false);
  assert.deepEqual(captured('(instruction opcode: _ @op)', 'op'), ['ld', 'ld', 'mul', 'st', 'ret']);
});

test('ships queries that this runtime accepts', () => {
  assert.deepEqual(captured(PTX.TAGS_QUERY, 'name').slice(0, 1), ['scale']);
  for (const query of [PTX.HIGHLIGHTS_QUERY, PTX.INJECTIONS_QUERY, PTX.LOCALS_QUERY]) {
    assert.notEqual(new Parser.Query(PTX, query).captures(root).length, 0);
  }
});

test('loads with require too', () => {
  assert.equal(createRequire(import.meta.url)('tree-sitter-ptx'), PTX);
});
