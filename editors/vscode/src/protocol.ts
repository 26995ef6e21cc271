/** What the server in a worker asks of the extension, which alone can reach the editor's files. */
export const FILES_REQUEST = 'ptx/files';

export interface FilesQuestion {
  /** As the methods of the library's `Files`. Paths in the answer to `modules` end with NUL. */
  verb: 'modules' | 'stamp' | 'read';
  uri: string;
}

export type FilesAnswer = Uint8Array | null;

/** The first message to a worker. All later ones are the protocol's. */
export type Module = Uint8Array<ArrayBuffer>;
