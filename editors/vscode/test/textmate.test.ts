import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {test} from 'node:test';

import {createOnigScanner, createOnigString, loadWASM} from 'vscode-oniguruma';
import {INITIAL, type IRawGrammar, Registry} from 'vscode-textmate';
import {Language, Parser, Query} from 'web-tree-sitter';

import manifest from '../package.json';
import {EXTENSION, REPOSITORY, corpus, read} from './repository';

/** How a scope starts for each capture of highlights.scm. */
const SCOPES: Record<string, string> = {
  'attribute': 'entity.other.attribute-name',
  'comment': 'comment',
  'comment.debug': 'comment.other.debug',
  'constant.builtin': 'constant.language',
  'function': 'entity.name.function',
  'function.builtin': 'support.function',
  'function.call': 'entity.name.function.call',
  'keyword.conditional': 'keyword.control.conditional',
  'keyword.control': 'keyword.control.flow',
  'keyword.directive': 'keyword.other.directive',
  'keyword.function': 'storage.type.function',
  'keyword.modifier': 'storage.modifier',
  'label': 'entity.name.label',
  'number': 'constant.numeric',
  'number.float': 'constant.numeric.float',
  'property': 'variable.other.property',
  'string': 'string',
  'string.escape': 'constant.character.escape',
  'type.builtin': 'support.type',
  'variable': 'variable.other',
  'variable.builtin': 'variable.language',
  'variable.parameter': 'variable.parameter',
};

const grammars = manifest.contributes.grammars;
const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')))
    .then(() => ({createOnigScanner, createOnigString})),
  getInjections: host => grammars.filter(it => it.injectTo?.includes(host)).map(it => it.scopeName),
  // The editor's own grammars stand here as ones that know only words.
  loadGrammar: scopeName => {
    const path = grammars.find(it => it.scopeName === scopeName)?.path;
    const host = {scopeName, patterns: [{name: `word.${scopeName}`, match: '\\w+'}]};
    return Promise.resolve((path ? JSON.parse(read(EXTENSION, path)) : host) as IRawGrammar);
  },
});

/** The innermost scope of each UTF-16 unit; empty where there is only the file's own. */
async function scopesOf(text: string, language = 'source.ptx'): Promise<string[]> {
  const grammar = await registry.loadGrammar(language);
  assert.ok(grammar);
  const scopes = new Array<string>(text.length + 1).fill('');
  let [state, start] = [INITIAL, 0];
  for (const line of text.split('\n')) {
    const {tokens, ruleStack} = grammar.tokenizeLine(line.replace(/\r$/, ''), state);
    for (const token of tokens) {
      scopes.fill(token.scopes.slice(1).at(-1) ?? '', start + token.startIndex, start + token.endIndex);
    }
    [state, start] = [ruleStack, start + line.length + 1];
  }
  return scopes;
}

/** Asserts the scope at each `«scope»`, which stands before its word. */
async function assertMarked(language: string, marked: string): Promise<void> {
  const mark = /«(.*?)»/g;
  const scopes = await scopesOf(marked.replace(mark, ''), language);
  const actual = marked.replace(mark, (_, wanted: string, at: number) => {
    const scope = scopes[marked.slice(0, at).replace(mark, '').length] ?? '';
    return `«${scope.startsWith(wanted) ? wanted : scope}»`;
  });
  assert.equal(actual, marked);
}

test('scopes agree with highlights.scm on the corpus', async context => {
  await Parser.init();
  const language = await Language.load(join(REPOSITORY, 'tree-sitter-ptx.wasm'));
  const parser = new Parser().setLanguage(language);
  const highlights = new Query(language, read(REPOSITORY, 'queries/highlights.scm'));
  let [words, unscoped] = [0, 0];
  const differences: string[] = [];
  for (const path of corpus()) {
    const text = read(path);
    const scopes = await scopesOf(text);
    const tree = parser.parse(text);
    assert.ok(tree);
    // Of two captures of a node, the last pattern's wins.
    const captures = highlights.captures(tree.rootNode).sort((a, b) => a.patternIndex - b.patternIndex);
    const leaves = captures.filter(({node}) => node.childCount === 0);
    for (const [start, {name, node}] of new Map(leaves.map(capture => [capture.node.startIndex, capture]))) {
      const word = text.slice(start, node.endIndex);
      if (!/\w/.test(word)) continue;
      const scope = scopes[start + word.search(/\w/)] ?? '';
      words++;
      unscoped += Number(scope === '');
      if (!scope.startsWith(SCOPES[name] ?? name)) differences.push(`${path}: ${word} is @${name} but ${scope}`);
    }
    tree.delete();
  }
  context.diagnostic(`${words} words, ${unscoped} without a scope, ${differences.length} with another than their capture's`);
  assert.ok(words > 5000);
  assert.ok(differences.length <= words * 0.005, differences.slice(0, 40).join('\n'));
});

test('a name that is also an opcode is a name', () => assertMarked('source.ptx', `
  «support.function»min«support.type».s32 «variable.other»max, «variable.other»min, «variable.other»add;
  «support.function»shf«entity.other.attribute».r.wrap.b32 «variable.other»v«variable.other.property».r, a, b, c;
  @p «keyword.control.flow»bra «entity.name.label»exit; «entity.name.label»exit: «keyword.control.flow»exit;
  «support.function»future«entity.other.attribute».mode.b32 %r1;
`));

test('a half-typed statement does not spoil the next', () => assertMarked('source.ptx', `
  call.uni
  «support.function»add.s32 «variable.other»x, 1, 2;
  .func f(.param .b32 a,
  { «keyword.control.flow»ret; }
  .extern .func g()
  .entry «entity.name.function»k() { «support.function»mov.b32 «variable.other»y, 0; }
`));

test('a .ptx file that is XML is left to the XML grammar', () =>
  assertMarked('source.ptx', '<?«word.text.xml»xml version="1.0"?>\n<p>«word.text.xml»add.s32</p>'));

test('PTX is injected into the asm strings of CUDA', () => assertMarked('source.cuda-cpp', String.raw`
  «word.source»before("«word.source»add.s32");
  «storage.type.asm»asm «storage.modifier»__volatile__
  ("{\n\t«storage.modifier».reg .pred p; // «comment»it\n\t«support.function»setp.ne.b32 p, «variable.parameter»%1, 0;" // «comment»"x"
   "@p «keyword.control.flow»call f" «comment»/* : */ SUFFIX(1) "«entity.other.attribute».aligned «variable.language»%%laneid; // open"
   R"ptx(«support.function»mov.b32 %0, 1;
         call g)ptx"
   "«entity.name.label»done%=:}" : "«string»=r"(out(1)) : "«string»r"(in));
  «word.source»after;
`));

test('PTX is injected into Markdown fences', () => assertMarked('text.html.markdown', `
«word.text»add.s32
\`\`\`ptx
«support.function»add.s32 a, b, c; /* «comment»open
\`\`\`
«word.text»add.s32
~~~ptxas
«word.text»add.s32
~~~
`));
