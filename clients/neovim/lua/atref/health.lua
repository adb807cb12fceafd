-- :checkhealth atref
local program = require("atref.program")

local M = {}

local PATIENCE_MS = 15000

local function check_program()
  local problem, advice = program.problem()
  if problem then
    local naming = 'Or name it: vim.lsp.config("atref", { cmd = { "/path/to/atref", "server" } })'
    return vim.health.error(problem, { advice, naming })
  end
  local command = vim.tbl_filter(function(word)
    return word ~= "server" and word ~= "--stdio"
  end, program.command())
  table.insert(command, "--version")
  local result = vim.system(command, program.spawn_options()):wait(PATIENCE_MS)
  if result.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(result.stdout), command[1]))
  else
    vim.health.error(("%s does not run: %s"):format(command[1], vim.trim(result.stderr or "")))
  end
end

local function check_enabled()
  -- The first releases of 0.11 cannot tell.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled("atref") then
    vim.health.warn("atref is not enabled", 'Add to init.lua: vim.lsp.enable("atref")')
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = "atref" })) do
    vim.health.ok("Running in " .. (client.root_dir or "no folder"))
  end
end

function M.check()
  vim.health.start("atref")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("atref needs Neovim 0.11 or later")
  end
  check_program()
  check_enabled()
  local rival = require("atref.completion").rival()
  vim.health.info(rival and "The built-in menu is left alone: " .. rival or "Completion: built in")
end

return M
