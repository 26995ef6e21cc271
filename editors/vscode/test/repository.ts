import {readFileSync, readdirSync} from 'node:fs';
import {join} from 'node:path';

export const EXTENSION = join(__dirname, '..');
export const REPOSITORY = join(EXTENSION, '../..');

export function read(...path: string[]): string {
  return readFileSync(join(...path), 'utf8');
}

function ptxFiles(folder: string): string[] {
  const paths = readdirSync(folder, {recursive: true, encoding: 'utf8'});
  return paths.filter(path => path.endsWith('.ptx')).sort().map(path => join(folder, path));
}

/** The committed compiler output and examples, and the corpus if `PTX_SHARED` names one. */
export function corpus(): string[] {
  const shared = process.env.PTX_SHARED;
  return [
    ...['examples', 'test/fixtures', 'test/highlight'].map(folder => join(REPOSITORY, folder)),
    ...(shared ? ['generated', 'public'].map(folder => join(shared, 'corpus', folder)) : []),
  ].flatMap(ptxFiles);
}
