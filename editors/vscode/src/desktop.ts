import {Worker} from 'node:worker_threads';

import {type ExtensionContext, workspace} from 'vscode';
import {
  LanguageClient, type MessageTransports, PortMessageReader, PortMessageWriter,
} from 'vscode-languageclient/node';

import {CLIENT_ID, CLIENT_NAME, Session, builtFile, readModule} from './session';

const SERVER_PATH = 'ptx.server.path';
/** Those with inline assembly. Their grammars are too large for the built-in server. */
const HOST_LANGUAGES = ['cuda-cpp', 'cpp', 'c', 'python', 'rust'];

let session: Session | undefined;

export function activate(context: ExtensionContext): void {
  session = begin(context);
  context.subscriptions.push(workspace.onDidChangeConfiguration(async change => {
    if (change.affectsConfiguration(SERVER_PATH)) {
      const old = session;
      session = begin(context);
      await old?.end();
    }
  }));
}

export async function deactivate(): Promise<void> {
  await session?.end();
}

function begin(context: ExtensionContext): Session {
  const command = workspace.getConfiguration().get<string>(SERVER_PATH);
  const languages = command ? ['ptx', ...HOST_LANGUAGES] : ['ptx'];
  const server = command ? {command, args: ['lsp']} : () => startWorker(context);
  return new Session(new LanguageClient(CLIENT_ID, CLIENT_NAME, server, {documentSelector: languages}), languages);
}

class WorkerReader extends PortMessageReader {
  constructor(worker: Worker) {
    super(worker);
    worker.on('exit', () => this.fireClose());
  }
}

async function startWorker(context: ExtensionContext): Promise<MessageTransports> {
  const module = await readModule(context);
  const worker = new Worker(builtFile(context, 'desktop-worker.js').fsPath, {resourceLimits: {stackSizeMb: 8}});
  worker.postMessage(module, [module.buffer]);
  return {reader: new WorkerReader(worker), writer: new PortMessageWriter(worker)};
}
