// Runs the built wasm server on standard input and output, as `ptxq lsp` runs, for tests and for
// the benchmark. It sees no files.

import {readFileSync} from 'node:fs';
import {exit, stdin, stdout} from 'node:process';
import {URL} from 'node:url';
import {Worker} from 'node:worker_threads';

import {Message, StreamMessageReader, StreamMessageWriter} from 'vscode-jsonrpc/node';

const worker = new Worker(new URL('../dist/desktop-worker.js', import.meta.url));
worker.postMessage(readFileSync(new URL('../dist/server.wasm', import.meta.url)));
worker.on('exit', () => exit());

const writer = new StreamMessageWriter(stdout);
worker.on('message', (/** @type {Message} */ message) => {
  if (Message.isRequest(message) && message.method === 'ptx/files') {
    worker.postMessage({id: message.id, result: null});
  } else {
    void writer.write(message);
  }
});
new StreamMessageReader(stdin).listen(message => worker.postMessage(message));
stdin.on('end', () => exit());
