-- What a user of editors/neovim sees. scripts/test-neovim runs this in a scratch folder.

local KERNEL = [[
.version 8.0
.target sm_80
.address_size 64

.func helper()
{
	ret;
}

.visible .entry scale(.param .u64 data)
{
	.reg .pred %p<2>;
	.reg .b32 %r<3>;
	.reg .b64 %rd<2>;
	.loc 1 7 3
	ld.param.u64 %rd1, [data];
	mov.u32 %r1, %tid.x;
	mov.b32 %r2, 0f3F800000;
	setp.eq.u32 %p1, %r1, 0;
	@%p1 bra done;
	{
		call helper;
	}
done:
	ret;
}
.file 1 "scale.cu"]]

local CUDA = [[
__device__ void wait(unsigned *flag, unsigned lane) {
  const char *note = "neg.s32 %0, %1;";
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm volatile("{\n\t"
               "// spin\n\t"
               "again: ld.acquire"  // the modifiers go on
               ".gpu.global.b32 %0, [%1];\n\t"
               "@p bra again;\n}"
               : "=r"(lane) : "l"(flag));
  asm(R"(bar.sync 0; // all
         exit;)");
}]]

local function open(name, text)
  vim.fn.writefile(vim.split(text, '\n'), name)
  vim.cmd.edit({ name, bang = true })
  vim.treesitter.get_parser():parse(true)
end

--- Moves to the last place of `text`, and returns its row and column, counted from 0.
local function go_to(text)
  vim.cmd('normal! G$')
  assert(vim.fn.search('\\V' .. text, 'bcW') > 0, text .. ' is not in the buffer')
  return vim.fn.line('.') - 1, vim.fn.col('.') - 1
end

local function expect(what, actual, expected)
  local message = '%s: expected %s, got %s'
  assert(
    vim.deep_equal(actual, expected),
    message:format(what, vim.inspect(expected), vim.inspect(actual))
  )
end

--- The PTX capture that colours `text`.
local function highlight(text)
  local winner
  for _, capture in ipairs(vim.treesitter.get_captures_at_pos(0, go_to(text))) do
    winner = capture.lang == 'ptx' and capture.capture or winner
  end
  return winner
end

local function expect_highlights(captures)
  for text, capture in pairs(captures) do
    expect(text, highlight(text), capture)
  end
end

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 20), 'no ' .. what)
end

local function test(name, body)
  body()
  io.stdout:write('ok  ', name, '\n')
end

test('highlights', function()
  open('kernel.ptx', KERNEL)
  expect_highlights({
    ['setp'] = 'function.builtin',
    ['.eq'] = 'attribute',
    ['.pred'] = 'type.builtin',
    ['.param.u64'] = 'keyword.modifier',
    ['data]'] = 'variable.parameter',
    ['%tid'] = 'variable.builtin',
    ['%p1 bra'] = 'keyword.conditional',
    ['done;'] = 'label',
    ['helper;'] = 'function.call',
    ['scale('] = 'function',
    ['7 3'] = 'comment.debug',
  })
end)

test('folds', function()
  local function closed_fold(text)
    local line = go_to(text) + 1
    vim.cmd('normal! zc')
    local fold = { vim.fn.foldclosed(line), vim.fn.foldclosedend(line) }
    vim.cmd('normal! zR')
    return fold
  end
  wait_for('folds', function() return vim.fn.foldlevel(10) > 0 end)
  expect('function', closed_fold('setp'), { 10, 26 })
  expect('nested block', closed_fold('call'), { 21, 23 })
end)

test('every query loads', function()
  for _, name in ipairs({ 'locals', 'indents', 'textobjects', 'injections' }) do
    assert(vim.treesitter.query.get('ptx', name), name)
  end
end)

test('go to definition', function()
  wait_for('language server', function()
    local client = vim.lsp.get_clients({ bufnr = 0, name = 'ptxq' })[1]
    return client and client.initialized
  end)
  for use, line in pairs({ ['%r1, 0'] = 13, ['done;'] = 24, ['helper;'] = 5, ['data]'] = 10 }) do
    local row = go_to(use)
    vim.lsp.buf.definition()
    wait_for('jump from ' .. use, function() return vim.fn.line('.') ~= row + 1 end)
    expect(use, vim.fn.line('.'), line)
  end
end)

test('hover', function()
  go_to('0f3F800000')
  vim.lsp.buf.hover()
  wait_for('hover window', function() return vim.b.lsp_floating_preview end)
  local window = vim.b.lsp_floating_preview
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
  vim.api.nvim_win_close(window, true)
  assert(table.concat(lines, '\n'):find('1.0', 1, true), vim.inspect(lines))
end)

test('diagnostics follow edits', function()
  local row = go_to('%r2, 0f')
  vim.api.nvim_set_current_line('\t/* µ */ mov.b32 %r9, 0;')
  wait_for('diagnostic', function() return #vim.diagnostic.get(0) > 0 end)
  local marked = vim.tbl_map(function(found)
    return vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
  end, vim.diagnostic.get(0))
  expect('marked text', marked, { '%r9' })
  expect('row', vim.diagnostic.get(0)[1].lnum, row)
  vim.cmd('silent undo')
  wait_for('clean buffer', function() return #vim.diagnostic.get(0) == 0 end)
end)

test('PTX inside CUDA', function()
  open('wait.cu', CUDA)
  expect('a string outside asm', highlight('neg'), nil)
  expect_highlights({
    ['%%laneid'] = 'variable.builtin',
    ['again:'] = 'label',
    ['.global'] = 'keyword.modifier',
    ['%1]'] = 'variable.parameter',
    ['again;'] = 'label',
    ['exit'] = 'keyword.return',
  })
end)

test('the server inside CUDA', function()
  local row = go_to('%%laneid')
  vim.api.nvim_set_current_line('  asm("mov.u32 %0, %%lanid;" : "=r"(lane));')
  local function on_the_row() return vim.diagnostic.get(0, { lnum = row })[1] end
  wait_for('diagnostic', on_the_row)
  expect('columns', { on_the_row().col, on_the_row().end_col }, { 19, 26 })

  local function hover(text)
    go_to(text)
    local parameters = vim.lsp.util.make_position_params(0, 'utf-16')
    local _, answer = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', parameters, 30000))
    return answer.result and answer.result.contents.value
  end
  assert(hover('acquire'):find('.acquire', 1, true))
  expect('hover outside asm', hover('neg.s32'), nil)
  vim.cmd('silent undo')
end)

test('the server stays out of Python without PTX', function()
  vim.fn.writefile({ 'print(1)' }, 'plain.py')
  vim.cmd.edit({ 'plain.py', bang = true })
  local plain = vim.api.nvim_get_current_buf()
  vim.fn.writefile({ 'tl.inline_asm_elementwise("neg.f33 $0, $1;", "=f,f")' }, 'triton.py')
  vim.cmd.edit('triton.py')
  wait_for('diagnostic', function() return #vim.diagnostic.get(0) == 1 end)
  expect('servers', #vim.lsp.get_clients({ bufnr = plain }), 0)
end)

test('an asm statement of 400 literals', function()
  local literals = ('"add.s32 %0, %0, 1;\\n\\t" /* step */\n'):rep(400)
  open('long.cu', 'void f(int x) { asm(' .. literals .. '"trap;" : "+r"(x)); }')
  expect_highlights({ ['trap'] = 'keyword.return' })
  local trees = vim.treesitter.get_parser():children().ptx:trees()
  expect('trees', vim.tbl_count(trees), 1)
  expect('errors', select(2, next(trees)):root():has_error(), false)
end)
