-- Lets nvim-treesitter build the parser from this checkout: :TSInstall ptx
local checkout = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h')

vim.api.nvim_create_autocmd('User', {
  pattern = 'TSUpdate',
  callback = function()
    require('nvim-treesitter.parsers').ptx = { install_info = { path = checkout } }
  end,
})
