-- Moves a file as Neovim's file managers do: it asks the servers that run, with little patience.
return function(old, new, options)
  options = options or {}
  old, new = vim.fs.abspath(old), vim.fs.abspath(new)
  vim.api.nvim_exec_autocmds("User", { pattern = "OilActionsPre" })
  local method, answers = "workspace/willRenameFiles", {}
  local files = { { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) } }
  for _, client in ipairs(vim.lsp.get_clients({ method = method })) do
    local answer = client:request_sync(method, { files = files }, 1, 0)
    table.insert(answers, answer and answer.result or false)
    vim.lsp.util.apply_workspace_edit(answer and answer.result or {}, client.offset_encoding)
  end
  if not options.fails then
    assert(vim.uv.fs_rename(old, new))
    if vim.fn.bufexists(old) == 1 and not options.leaves_buffer then
      vim.api.nvim_buf_call(vim.fn.bufadd(old), function()
        vim.cmd("silent saveas! " .. vim.fn.fnameescape(new))
      end)
    end
  end
  return answers
end
