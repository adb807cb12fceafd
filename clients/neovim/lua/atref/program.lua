-- Finding and starting `atref` so that an opened repository has no say in which code runs.
local M = {}

local is_windows = vim.fn.has("win32") == 1
local separator = is_windows and ";" or ":"

---@param list string?
---@return string[]
local function absolute_entries(list)
  return vim.tbl_filter(function(entry)
    if is_windows then
      return entry:match("^%a:[/\\]") ~= nil or entry:match("^[/\\][/\\]") ~= nil
    end
    return vim.startswith(entry, "/")
  end, vim.split(list or "", separator, { plain = true }))
end

--- `exepath()` would also look in relative entries and, on Windows, the working directory.
---@return string?
function M.find()
  for _, folder in ipairs(absolute_entries(vim.env.PATH)) do
    local file = vim.fs.joinpath(folder, is_windows and "atref.exe" or "atref")
    if vim.fn.executable(file) == 1 then
      return file
    end
  end
end

--- Python, and the shims of version managers, read code and settings from the working directory.
function M.spawn_options()
  local env = {}
  for _, name in ipairs({ "PATH", "PYTHONPATH" }) do
    env[name] = vim.env[name] and table.concat(absolute_entries(vim.env[name]), separator)
  end
  return { cwd = vim.uv.os_homedir(), env = env }
end

---@param dispatchers vim.lsp.rpc.Dispatchers
function M.start_server(dispatchers)
  local program = M.find() or error("atref is not on PATH. See :checkhealth atref", 0)
  return vim.lsp.rpc.start({ program, "server" }, dispatchers, M.spawn_options())
end

return M
