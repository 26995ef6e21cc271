// VS Code in a browser, on loopback, with ptx.vsix installed and no ptxq to be found.

import assert from 'node:assert/strict';
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {delimiter, dirname, join} from 'node:path';
import {createInterface} from 'node:readline';
import type {TestContext} from 'node:test';

import {type Page, chromium} from 'playwright-core';

import {EXTENSION} from './repository';

const PATIENCE_MS = 120_000;
const QUIET_BROWSER = [
  '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update',
  '--disable-sync', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];
const QUIET_EDITOR = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.colorTheme': 'Dark Modern',
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'files.autoSave': 'off',
};

const folders = (process.env.PATH ?? '').split(delimiter);

function find(...programs: string[]): string {
  const found = programs.flatMap(program => folders.map(folder => join(folder, program))).find(existsSync);
  assert.ok(found, `${programs.join(' or ')} is not on the PATH`);
  return found;
}

function write(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), {recursive: true});
    writeFileSync(join(folder, path), text);
  }
}

/** A window on a folder of `files`, and the addresses that the browser has fetched. */
export async function openEditor(
  context: TestContext, files: Record<string, string>, settings: object,
): Promise<{page: Page; fetched: string[]}> {
  const home = mkdtempSync(join(tmpdir(), 'ptx-vscode-'));
  write(join(home, 'project'), files);
  write(home, {'config.yaml': 'auth: none\n', 'data/User/settings.json': JSON.stringify({...QUIET_EDITOR, ...settings})});
  const env = {
    HOME: home,
    // Its own Node stands beside it.
    PATH: [dirname(find('code-server')), ...folders].filter(folder => !existsSync(join(folder, 'ptxq'))).join(delimiter),
    EXTENSIONS_GALLERY: '{}',
  };
  const options = [
    '--config', join(home, 'config.yaml'), '--user-data-dir', join(home, 'data'),
    '--extensions-dir', join(home, 'extensions'), '--disable-telemetry', '--disable-update-check',
  ];
  execFileSync(find('code-server'), [...options, '--install-extension', join(EXTENSION, 'ptx.vsix')], {env});

  const browser = await chromium.launch({executablePath: find('chromium', 'google-chrome'), args: QUIET_BROWSER});
  const server = spawn(find('code-server'), [...options, '--bind-addr', '127.0.0.1:0', '--disable-workspace-trust'], {
    env, detached: true, stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  context.after(async () => {
    await browser.close();
    // Its whole group, since it leaves its extension host running.
    if (server.pid && server.exitCode === null) process.kill(-server.pid, 'SIGKILL');
    await ended;
    rmSync(home, {recursive: true, maxRetries: 5});
  });
  const address = await new Promise<string>((resolve, reject) => {
    void ended.then(() => reject(new Error('code-server stopped')));
    createInterface(server.stdout).on('line', line => {
      const [, address] = /HTTP server listening on (\S+)/.exec(line) ?? [];
      if (address) resolve(address);
    });
  });

  const page = await browser.newPage({viewport: {width: 1100, height: 680}});
  page.setDefaultTimeout(PATIENCE_MS);
  const fetched: string[] = [];
  page.context().on('request', request => fetched.push(decodeURIComponent(request.url())));
  await page.goto(`${address}?folder=${encodeURIComponent(join(home, 'project'))}`);
  return {page, fetched};
}
