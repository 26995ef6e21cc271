// The built server, where wasm could differ from native code: its size, its stack and its files.

import assert from 'node:assert/strict';
import {once} from 'node:events';
import {readFileSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {type TestContext, test} from 'node:test';
import {Worker} from 'node:worker_threads';

import {type MessageConnection, PortMessageReader, PortMessageWriter, createMessageConnection} from 'vscode-jsonrpc/node';

import {FILES_REQUEST, type FilesQuestion} from '../src/protocol';
import {EXTENSION, corpus, read} from './repository';

const MODULE = join(EXTENSION, 'dist/server.wasm');
const FOLDER = 'vscode-vfs://github/owner/project';
const URI = `${FOLDER}/k.ptx`;
const HEADER = '.version 8.0\n.target sm_80\n.address_size 64\n';

async function start(context: TestContext, files: Record<string, string> = {}): Promise<[MessageConnection, Worker]> {
  // A browser's worker has about this much.
  const worker = new Worker(join(EXTENSION, 'dist/desktop-worker.js'), {resourceLimits: {stackSizeMb: 1}});
  context.after(() => worker.terminate());
  worker.postMessage(readFileSync(MODULE));
  const server = createMessageConnection(new PortMessageReader(worker), new PortMessageWriter(worker));
  worker.on('exit', () => server.dispose());
  server.onRequest(FILES_REQUEST, ({verb, uri}: FilesQuestion) => {
    const paths = Object.keys(files).filter(path => path.endsWith('.ptx'));
    const answer = verb === 'modules' ? paths.map(path => `${path}\0`).join('') : files[uri.slice(FOLDER.length + 1)];
    return answer === undefined ? null : new TextEncoder().encode(answer);
  });
  server.listen();
  await server.sendRequest('initialize', {capabilities: {}, rootUri: FOLDER});
  return [server, worker];
}

/** The codes of the diagnostics that follow a notification. */
function codesAfter(server: MessageConnection, method: string, parameters: object): Promise<string[]> {
  return new Promise((resolve, reject) => {
    server.onNotification('window/logMessage', ({message}: {message: string}) => reject(new Error(message)));
    server.onNotification('textDocument/publishDiagnostics', ({diagnostics}: {diagnostics: {code: string}[]}) =>
      resolve(diagnostics.map(({code}) => code)));
    void server.sendNotification(method, parameters);
  });
}

function open(server: MessageConnection, text: string): Promise<string[]> {
  return codesAfter(server, 'textDocument/didOpen', {textDocument: {uri: URI, languageId: 'ptx', version: 1, text}});
}

test('the server is under 5 MB', {skip: process.env.PTX_WASM_PROFILE === 'dev'}, () => {
  assert.ok(statSync(MODULE).size < 5e6);
});

test('an edit is checked after a pause, and exit ends the worker', async context => {
  const [server, worker] = await start(context);
  assert.deepEqual(await open(server, `${HEADER}.entry k() { ret; }`), []);
  const change = {textDocument: {uri: URI, version: 2}, contentChanges: [{text: `${HEADER}.entry k() { rett; /*\ud835*/ }`}]};
  assert.deepEqual(await codesAfter(server, 'textDocument/didChange', change), ['unknown-opcode']);
  await server.sendRequest('shutdown');
  await Promise.all([once(worker, 'exit'), server.sendNotification('exit')]);
});

test('other modules come from the editor, and are read again once they change', async context => {
  const files = {'lib/far.ptx': '.visible .func far() { ret; }', 'empty.ptx': ''};
  const [server] = await start(context, files);
  await open(server, '.extern .func far();');
  const definition = async (): Promise<[string, number]> => {
    const at = {textDocument: {uri: URI}, position: {line: 0, character: 15}};
    const found = await server.sendRequest<{uri: string; range: {start: {line: number}}}>('textDocument/definition', at);
    return [found.uri, found.range.start.line];
  };
  assert.deepEqual(await definition(), [`${FOLDER}/lib/far.ptx`, 0]);
  files['lib/far.ptx'] = `\n${files['lib/far.ptx']}`;
  assert.deepEqual(await definition(), [`${FOLDER}/lib/far.ptx`, 1]);
});

test('neither the corpus nor the deepest nesting traps', async context => {
  const [server] = await start(context);
  const nested = [990, 5000].flatMap(depth => [
    `${HEADER}.entry k() ${'{'.repeat(depth)}${'}'.repeat(depth)}`,
    `${HEADER}.global .u32 n = ${'('.repeat(depth)}1${')'.repeat(depth)};`,
    `${HEADER}.global .u32 n = 1${'+1'.repeat(depth)};`,
    `${HEADER}.func _Z1f${'1aI'.repeat(depth / 25)}i${'E'.repeat(depth / 25)}() { ret; }`,
  ]);
  const whole = {textDocument: {uri: URI}, range: {start: {line: 0, character: 0}, end: {line: 1e9, character: 0}}};
  for (const text of [...nested, ...corpus().map(path => read(path))]) {
    await open(server, text);
    for (const method of ['documentSymbol', 'inlayHint', 'foldingRange']) {
      assert.ok(Array.isArray(await server.sendRequest(`textDocument/${method}`, whole)));
    }
  }
});
