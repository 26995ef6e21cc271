import {Worker} from 'node:worker_threads';

import {type ExtensionContext, workspace} from 'vscode';
import {
  LanguageClient, type MessageTransports, PortMessageReader, PortMessageWriter, type StaticFeature,
} from 'vscode-languageclient/node';

import {CLIENT_ID, CLIENT_NAME, Session, builtFile, readBuiltFile} from './session';

const SERVER_PATH = 'ptx.server.path';
/** Those with inline assembly. Their grammars are too large for the built-in server. */
const HOST_LANGUAGES = ['cuda-cpp', 'cpp', 'c', 'python', 'rust'];
const INLINE_PROVIDERS = ['hoverProvider', 'completionProvider', 'signatureHelpProvider', 'codeActionProvider'];

/** Keeps the editor from offering this server as the host language's formatter, outline and so on. */
const onlyInlineFeatures: StaticFeature = {
  preInitialize(capabilities) {
    for (const name of Object.keys(capabilities)) {
      if (name.endsWith('Provider') && !INLINE_PROVIDERS.includes(name)) Reflect.deleteProperty(capabilities, name);
    }
  },
  getState: () => ({kind: 'static'}),
  fillClientCapabilities: () => undefined,
  initialize: () => undefined,
  clear: () => undefined,
};

let sessions: Session[] = [];

export function activate(context: ExtensionContext): void {
  sessions = begin(context);
  context.subscriptions.push(workspace.onDidChangeConfiguration(async change => {
    if (change.affectsConfiguration(SERVER_PATH)) {
      const ended = deactivate();
      sessions = begin(context);
      await ended;
    }
  }));
}

export async function deactivate(): Promise<void> {
  await Promise.all(sessions.map(session => session.end()));
}

function begin(context: ExtensionContext): Session[] {
  const command = workspace.getConfiguration().get<string>(SERVER_PATH);
  const server = command ? {command, args: ['lsp']} : () => startWorker(context);
  const modules = new Session(new LanguageClient(CLIENT_ID, CLIENT_NAME, server, {documentSelector: ['ptx']}), ['ptx']);
  if (!command) return [modules];
  const inline = new LanguageClient(CLIENT_ID, 'Inline PTX', server, {documentSelector: HOST_LANGUAGES});
  inline.registerFeature(onlyInlineFeatures);
  return [modules, new Session(inline, HOST_LANGUAGES)];
}

class WorkerReader extends PortMessageReader {
  constructor(worker: Worker) {
    super(worker);
    worker.on('exit', () => this.fireClose());
  }
}

async function startWorker(context: ExtensionContext): Promise<MessageTransports> {
  const module = await readBuiltFile(context, 'server.wasm');
  const worker = new Worker(builtFile(context, 'desktop-worker.js').fsPath, {resourceLimits: {stackSizeMb: 8}});
  worker.postMessage(module, [module.buffer]);
  return {reader: new WorkerReader(worker), writer: new PortMessageWriter(worker)};
}
