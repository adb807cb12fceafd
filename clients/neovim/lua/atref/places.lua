-- What can be told from names alone: which files are Claude Code's, and where it starts.
local M = {}

local DRAFT = "/claude%-prompt%-[^/]*%.md$"
local CLAUDE_FILES = {
  DRAFT,
  "/claude%.md$",
  "/claude%.local%.md$",
  "%.prompt%.md$",
  "%.prompt$",
  "/%.claude/commands/.+%.md$",
  "/%.claude/agents/.+%.md$",
  "/%.claude/rules/.+%.md$",
  "/%.claude/skills/.+/skill%.md$",
  "/%.claude/settings[^/]*%.json$",
  "/%.mulmoterminal[^/]*%.json$",
  "/%.mulmoterminal/config%.json$",
  "/%.atref%.toml$",
}
local PROJECT_MARKERS = {
  "CLAUDE.md",
  "CLAUDE.local.md",
  "AGENTS.md",
  ".claude",
  ".claude-plugin",
  ".mulmoterminal.json",
  ".mulmoterminal.local.json",
  ".atref.toml",
}

local function normal(path)
  return vim.fs.normalize(path, { expand_env = false })
end

M.normal = normal

local function holds(folder, name)
  return vim.uv.fs_stat(vim.fs.joinpath(folder, name)) ~= nil
end

--- The home folder has a `.claude`, and that a `CLAUDE.md`, but neither is a project.
local function can_be_project(folder)
  return folder ~= normal(vim.uv.os_homedir()) and vim.fs.basename(folder) ~= ".claude"
end

---@param folder string
function M.is_project(folder)
  return can_be_project(folder)
    and vim.iter(PROJECT_MARKERS):any(function(name)
      return holds(folder, name)
    end)
end

--- In any case, as the server warns of a `claude.md`.
---@param file string
function M.is_claude_file(file)
  local name = normal(file):lower()
  return vim.iter(CLAUDE_FILES):any(function(pattern)
    return name:find(pattern) ~= nil
  end)
end

--- The working directory if it is a project that holds the file, else the repository, else the
--- nearest project.
---@param file string
---@return string?
function M.start_folder(file)
  local working, nearest = normal(vim.fn.getcwd()), nil
  if normal(file):find(DRAFT) then
    return working
  end
  for folder in vim.fs.parents(normal(file)) do
    local is_project = M.is_project(folder)
    if (is_project and folder == working) or (holds(folder, ".git") and can_be_project(folder)) then
      return folder
    end
    nearest = nearest or (is_project and folder or nil)
  end
  return nearest
end

--- The start folder of the project that a folder is in, if it is in one.
---@param folder string
---@return string?
function M.project_around(folder)
  local inside = vim.fs.joinpath(folder, "any")
  local start = M.start_folder(inside)
  return start and M.is_in_project(inside, start) and start or nil
end

--- Where the prompt starts that a reference to the file is most likely for: an open Ctrl+G prompt,
--- or else one in the project of the working directory.
---@param file string
---@return string
function M.prompt_folder(file)
  local working, own = normal(vim.fn.getcwd()), M.start_folder(file)
  local has_draft = vim.iter(vim.fn.getbufinfo({ buflisted = 1 })):any(function(buffer)
    return normal(buffer.name):find(DRAFT) ~= nil
  end)
  if has_draft or not own then
    return working
  end
  return vim.fs.relpath(own, working) and own or M.project_around(working) or own
end

--- Whether a project, up to the start folder, may import the file or call it a prompt.
---@param file string
---@param start string
function M.is_in_project(file, start)
  for folder in vim.fs.parents(normal(file)) do
    if M.is_project(folder) then
      return true
    elseif folder == start then
      break
    end
  end
  return false
end

return M
