-- Languages of which only a few files hold PTX, and what to look for in them.
local CLUES = { c = 'asm', cpp = 'asm', python = 'inline_asm', rust = 'asm!' }

return {
  cmd = { 'ptxq', 'lsp' },
  filetypes = { 'ptx', 'cuda', 'c', 'cpp', 'python', 'rust' },
  root_dir = function(buffer, attach)
    local clue = CLUES[vim.bo[buffer].filetype]
    local function has_clue(line) return line:find(clue, 1, true) ~= nil end
    if not clue or vim.iter(vim.api.nvim_buf_get_lines(buffer, 0, -1, false)):any(has_clue) then
      attach(nil)
    end
  end,
}
