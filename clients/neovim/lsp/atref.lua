---@type vim.lsp.Config
return {
  cmd = function(dispatchers)
    return require("atref.program").start_server(dispatchers)
  end,
  -- For a `cmd` of the user's own.
  cmd_cwd = vim.uv.os_homedir(),
  -- No `filetypes`: the name and place of a file decide, not its type.
  root_dir = function(buffer, on_dir)
    require("atref.attach").decide(buffer, on_dir)
  end,
  commands = {
    ["atref.showContext"] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require("atref.context").show(client, command.arguments[1])
    end,
  },
}
