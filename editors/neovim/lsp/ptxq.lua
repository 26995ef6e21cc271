return {
  cmd = { 'ptxq', 'lsp' },
  filetypes = { 'ptx' },
}
