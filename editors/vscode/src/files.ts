// Answers the built-in server from the editor's file system, which may be a repository on GitHub.

import {FileType, RelativePattern, Uri, workspace} from 'vscode';

import type {FilesAnswer, FilesQuestion} from './protocol';

const encoder = new TextEncoder();

export async function answer({verb, uri}: FilesQuestion): Promise<FilesAnswer> {
  try {
    return await {modules, stamp, read}[verb](Uri.parse(uri, true));
  } catch {
    // The server asks for files that may well not exist.
    return null;
  }
}

async function modules(folder: Uri): Promise<FilesAnswer> {
  const found = await workspace.findFiles(new RelativePattern(folder, '**/*.ptx'), '**/{.*,node_modules}/**');
  const prefix = folder.path.replace(/\/?$/, '/');
  return encoder.encode(found.map(file => `${file.path.slice(prefix.length)}\0`).join(''));
}

async function stamp(file: Uri): Promise<FilesAnswer> {
  const {type, mtime, size} = await workspace.fs.stat(file);
  return type & FileType.File ? encoder.encode(`${mtime} ${size}`) : null;
}

async function read(file: Uri): Promise<FilesAnswer> {
  // A copy, since the bytes may be a view of a far larger buffer.
  return new Uint8Array(await workspace.fs.readFile(file));
}
