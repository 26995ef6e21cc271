// Runs in a project that has installed the package, beside a copy of scale.ptx.

import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {test} from 'node:test';

import {Language, Parser, Query} from 'web-tree-sitter';

/** @param {string} name */
const packaged = name => createRequire(import.meta.url).resolve(`tree-sitter-ptx/${name}`);

test('web-tree-sitter parses and queries with the packaged wasm', async () => {
  await Parser.init();
  const language = await Language.load(packaged('tree-sitter-ptx.wasm'));
  const root = new Parser().setLanguage(language).parse(readFileSync('scale.ptx', 'utf8'))?.rootNode;
  assert.ok(root && !root.hasError);
  const captures = new Query(language, readFileSync(packaged('queries/highlights.scm'), 'utf8')).captures(root);
  const opcodes = captures.filter(({name}) => name === 'function.builtin').map(({node}) => node.text);
  assert.deepEqual(opcodes, ['ld', 'ld', 'mul', 'st', 'ret']);
});
