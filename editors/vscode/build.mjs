// Builds dist/: the server as wasm, the scripts around it, and the licences of what they hold.
// PTX_WASM_PROFILE=dev gives a slow server quickly.

import {execFileSync} from 'node:child_process';
import {copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync} from 'node:fs';
import {basename, dirname, join, resolve} from 'node:path';
import {env} from 'node:process';

import {build} from 'esbuild';

const TARGET = 'wasm32-unknown-unknown';
const profile = env.PTX_WASM_PROFILE ?? 'release';
// Apart from native builds, which may use another toolchain.
const products = resolve('../../target/wasm');

const report = execFileSync('cargo', [
  'build', '--locked', '--package', 'ptx-tree-wasm', '--target', TARGET, '--profile', profile,
  '--config', resolve('../../crates/wasm/profile.toml'), '--target-dir', products, '--message-format', 'json-render-diagnostics',
], {stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8', maxBuffer: Infinity});
mkdirSync('dist', {recursive: true});
copyFileSync(join(products, TARGET, profile === 'dev' ? 'debug' : profile, 'ptx_tree_wasm.wasm'), 'dist/server.wasm');

/** @param {'node' | 'browser'} platform @param {string} name */
async function bundle(platform, name) {
  const {metafile} = await build({
    entryPoints: [`src/${name}.ts`],
    outdir: 'dist',
    platform,
    format: name === 'web-worker' ? 'iife' : 'cjs',
    target: 'es2022',
    external: ['vscode'],
    bundle: true,
    minify: true,
    metafile: true,
  });
  return Object.keys(metafile.inputs).flatMap(path => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
}

const packages = await Promise.all([
  bundle('node', 'desktop'), bundle('node', 'desktop-worker'), bundle('browser', 'web'), bundle('browser', 'web-worker'),
]);
const crates = [...report.matchAll(/"manifest_path":"([^"]+)"/g)].map(([, path]) => dirname(path ?? ''));
const notices = [...new Set([...packages.flat(), ...crates])].filter(existsSync).sort().flatMap(folder =>
  readdirSync(folder, {withFileTypes: true})
    .filter(file => file.isFile() && /^(licen[sc]e|copying)/i.test(file.name))
    .map(file => `== ${basename(folder)}\n\n${readFileSync(join(folder, file.name), 'utf8')}`));
writeFileSync('dist/licenses.txt', notices.join('\n'));
