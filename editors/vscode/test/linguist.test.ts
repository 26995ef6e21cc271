import assert from 'node:assert/strict';
import {test} from 'node:test';

import {REPOSITORY, corpus, read} from './repository';

test("the manual's rule for Linguist tells PreTeXt from PTX", () => {
  const [, pattern] = /language: XML\n +pattern: '\\A(.*)'/.exec(read(REPOSITORY, 'docs/editors.md')) ?? [];
  assert.ok(pattern);
  const xml = new RegExp(`^${pattern}`);
  assert.deepEqual(corpus().filter(path => xml.test(read(path))), []);
  for (const book of ['<?xml version="1.0"?>', '\uFEFF<pretext>', '\r\n<!-- .version 8.0 -->\n<section/>']) {
    assert.match(book, xml);
  }
});
