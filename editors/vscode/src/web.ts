import type {ExtensionContext} from 'vscode';
import {
  BrowserMessageReader, BrowserMessageWriter, type DataCallback, type Disposable, LanguageClient, type Message,
  type MessageTransports,
} from 'vscode-languageclient/browser';

import {CLIENT_ID, CLIENT_NAME, Session, readBuiltFile} from './session';

let session: Session | undefined;

export function activate(context: ExtensionContext): void {
  const languages = ['ptx'];
  const client = new LanguageClient(CLIENT_ID, CLIENT_NAME, () => startWorker(context), {documentSelector: languages});
  session = new Session(client, languages);
}

export async function deactivate(): Promise<void> {
  await session?.end();
}

/** The worker's last message is null. */
class WorkerReader extends BrowserMessageReader {
  override listen(callback: DataCallback): Disposable {
    return super.listen((message: Message | null) => (message ? callback(message) : this.fireClose()));
  }
}

async function startWorker(context: ExtensionContext): Promise<MessageTransports> {
  const [module, script] = await Promise.all([
    readBuiltFile(context, 'server.wasm'), readBuiltFile(context, 'web-worker.js'),
  ]);
  // The editor makes no worker from the address of an extension that is installed on a server.
  const worker = new Worker(URL.createObjectURL(new Blob([script], {type: 'text/javascript'})));
  worker.postMessage(module, [module.buffer]);
  return {reader: new WorkerReader(worker), writer: new BrowserMessageWriter(worker)};
}
