-- Until the parser is built, Neovim's own syntax file stays in charge.
if not vim.treesitter.language.add('ptx') then
  return
end

vim.treesitter.start()
vim.wo[0][0].foldmethod = 'expr'
vim.wo[0][0].foldexpr = 'v:lua.vim.treesitter.foldexpr()'
vim.wo[0][0].foldlevel = 99

local has_plugin, plugin = pcall(require, 'nvim-treesitter')
if has_plugin and plugin.indentexpr then
  vim.bo.indentexpr = "v:lua.require'nvim-treesitter'.indentexpr()"
  vim.opt_local.indentkeys = { '0}', '0)', ':', '!^F', 'o', 'O' }
end
