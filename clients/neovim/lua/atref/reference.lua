-- Copying a file, or some of its lines, as an @ reference.
local M = {}

---@param client vim.lsp.Client
---@param uri string?
---@param lines integer[]? First and last, 1-based.
function M.copy(client, uri, lines)
  if not uri then
    return vim.notify("atref: this buffer has no file.", vim.log.levels.WARN)
  end
  client:request("atref/reference", { uri = uri, lines = lines }, function(err, reference)
    if err then
      return vim.notify("atref: " .. err.message, vim.log.levels.ERROR)
    end
    vim.fn.setreg('"', reference.text)
    if vim.fn.has("clipboard") == 1 then
      vim.fn.setreg("+", reference.text)
    end
    vim.notify("Copied " .. reference.text)
  end)
end

return M
