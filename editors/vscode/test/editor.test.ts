// The extension as a user meets it. Screenshots go to target/screenshots.

import assert from 'node:assert/strict';
import {join} from 'node:path';
import {test} from 'node:test';

import type {Locator, Page} from 'playwright-core';

import manifest from '../package.json';
import {openEditor} from './code-server';
import {REPOSITORY} from './repository';

const FILES = {
  'kernel.ptx': `.version 8.0
.target sm_80
.address_size 64
.extern .func _Z6reportv();

.visible .entry _Z5scalePfi(
    .param .u64 data,
    .param .u32 count)
{
    .reg .b32 %r<4>;
    .reg .f32 %f<3>;
    .reg .b64 %rd<2>;
    .loc 1 3 5
    ld.param.u64 %rd1, [data];
    ld.param.u32 %r3, [count];
    mov.u32 %r1, %tid.x;
    ld.global.f32 %f1, [%rd1];
    mul.f32 %f2, %f1, 0f40490FDB;
    lop3.b32 %r2, %r1, 31, %r3, 0x6A;
    st.globl.f32 [%rd1], %f2;
    call _Z6reportv;
    ret;
}
.file 1 "/home/builder/checkout/scale.cu"
`,
  'lib/report.ptx': '.version 8.0\n.target sm_80\n.address_size 64\n.visible .func _Z6reportv() { ret; }\n',
  'scale.cu': `__device__ unsigned lane(float *data) {
  unsigned id;
  asm volatile("mov.u32 %0, %%laneid;\\n\\t"
               "prefetch.global.L2 [%1];" : "=r"(id) : "l"(data + sizeof(int)));
  return id;
}
#define FENCE() asm volatile("membar.gl;" ::: "memory")
__device__ void after() { FENCE(); return; }
`,
  'notes.md': '# Notes\n\n```ptx\nadd.s32 %r1, %r2, 1;\n```\n\n## After\n',
};

/** The theme's colours. */
const OPCODE = 'rgb(220, 220, 170)';
const TYPE = 'rgb(78, 201, 176)';
const CONTROL = 'rgb(197, 134, 192)';

/** The coloured piece that holds `word`, in the line that holds `line`. */
function piece(page: Page, line: string, word: string): Locator {
  return page.locator('.editor-instance .view-line', {hasText: line}).locator('span > span', {hasText: word}).first();
}

async function seeColour(page: Page, line: string, word: string, colour: string): Promise<void> {
  // The editor draws a line anew when its colours arrive.
  await page.waitForFunction(([line, word, colour]) => {
    const lines = [...document.querySelectorAll('.editor-instance .view-line')].filter(it => it.textContent.includes(line));
    const pieces = lines.flatMap(it => [...it.querySelectorAll('span > span')]);
    return pieces.some(it => it.textContent.includes(word) && getComputedStyle(it).color === colour);
  }, [line, word, colour] as const);
}

async function open(page: Page, name: string): Promise<void> {
  await page.locator('.explorer-item', {hasText: name}).dblclick();
  await seeTab(page, name);
}

function seeTab(page: Page, name: string): Promise<void> {
  return page.locator('.tab.active', {hasText: name}).waitFor();
}

async function hover(page: Page, target: Locator, wanted: string): Promise<void> {
  await page.keyboard.press('Escape');
  await target.click();
  await page.keyboard.press('Control+K');
  await page.keyboard.press('Control+I');
  await page.locator('.monaco-hover', {hasText: wanted}).waitFor();
}

const hosts: Record<string, object> = {
  web: {'remote.extensionKind': {[`${manifest.publisher}.${manifest.name}`]: ['ui']}},
  desktop: {},
  ...process.env.PTXQ && {native: {'ptx.server.path': process.env.PTXQ}},
};

for (const [host, settings] of Object.entries(hosts)) {
  test(`the extension works in the ${host} host`, async context => {
    const {page, fetched} = await openEditor(context, FILES, settings);
    const shoot = (name: string): Promise<Buffer> =>
      page.screenshot({path: join(REPOSITORY, `target/screenshots/${host}-${name}.png`)});
    try {
      await open(page, 'kernel.ptx');
      await seeColour(page, 'ld.global', 'ld', OPCODE);
      await seeColour(page, 'ld.global', '.f32', TYPE);
      await page.locator('.squiggly-error').waitFor();
      await piece(page, 'mul.f32', '3.1415927').waitFor();
      assert.equal(fetched.some(address => address.includes('dist/web.js')), host === 'web');

      await shoot('hints');
      await hover(page, piece(page, 'st.globl', '.globl'), 'did you mean `.global`');
      await shoot('diagnostic');
      await hover(page, piece(page, 'ld.global', 'ld'), 'In global memory');
      await shoot('hover');

      await page.keyboard.press('Escape');
      await piece(page, 'call', '_Z6reportv').click();
      await page.keyboard.press('F12');
      await seeTab(page, 'report.ptx');
      await page.locator('.statusbar-item', {hasText: 'Ln 4, Col 16'}).waitFor();

      await open(page, 'kernel.ptx');
      // With Control held, the editor redraws the word under the pointer, which a careful click waits out.
      await page.locator('.detected-link').first().click({modifiers: ['Control'], force: true});
      await seeTab(page, 'scale.cu');
      await page.locator('.statusbar-item', {hasText: 'Ln 3, Col 5'}).waitFor();
      // The editor gives up on a line that takes long, as the first ones of CUDA do on a busy machine.
      await page.locator('.editor-instance .view-line span[class^=mtk]:not(.mtk1)', {hasText: 'FENCE'}).last().waitFor();
      await page.keyboard.press('F1');
      await page.keyboard.type('Force Retokenize');
      await page.locator('.quick-input-list .monaco-list-row', {hasText: 'Force Retokenize'}).click();
      await seeColour(page, 'laneid', '.u32', TYPE);
      await seeColour(page, 'membar', 'membar', OPCODE);
      await seeColour(page, 'after', 'return', CONTROL);
      if (host === 'native') await hover(page, piece(page, 'laneid', 'mov'), 'Needs PTX');
      await shoot('cuda');

      await open(page, 'notes.md');
      await seeColour(page, 'add.s32', 'add', OPCODE);
    } finally {
      await shoot('end');
    }
  });
}
