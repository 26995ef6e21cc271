// What the desktop and the web extension share.

import {type Disposable, type ExtensionContext, Uri, workspace} from 'vscode';
import type {BaseLanguageClient} from 'vscode-languageclient';

import {answer} from './files';
import {FILES_REQUEST} from './protocol';

export const CLIENT_ID = 'ptx';
export const CLIENT_NAME = 'PTX';

export function builtFile(context: ExtensionContext, name: string): Uri {
  return Uri.joinPath(context.extensionUri, 'dist', name);
}

export async function readBuiltFile(context: ExtensionContext, name: string): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await workspace.fs.readFile(builtFile(context, name)));
}

/** A client that starts with the first document in one of `languages`. */
export class Session {
  private readonly listener: Disposable;

  constructor(private readonly client: BaseLanguageClient, languages: string[]) {
    client.onRequest(FILES_REQUEST, answer);
    const startIfWanted = (): void => {
      if (workspace.textDocuments.some(document => languages.includes(document.languageId))) {
        this.listener.dispose();
        // The client shows its own failures.
        client.start().catch(() => undefined);
      }
    };
    this.listener = workspace.onDidOpenTextDocument(startIfWanted);
    startIfWanted();
  }

  async end(): Promise<void> {
    this.listener.dispose();
    await this.client.dispose().catch(() => undefined);
  }
}
