-- The way in for plugin managers, which put a repository's root on 'runtimepath' and nothing below.
if vim.fn.has("nvim-0.11") == 0 then
  return vim.notify("atref needs Neovim 0.11 or later.", vim.log.levels.WARN)
end

local client = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
  .. "/clients/neovim"
vim.opt.runtimepath:append(vim.fn.escape(client, ","))
dofile(client .. "/plugin/atref.lua")
vim.lsp.enable("atref")
