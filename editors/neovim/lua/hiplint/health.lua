-- `:checkhealth hiplint`

local M = {}

local function check_binary(command)
  if type(command) ~= 'table' then
    return vim.health.info('`cmd` is a function, so the binary is not checked')
  end
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(
      ('`%s` was not found'):format(command[1]),
      'Install hiplint, or set `cmd` to its path: see :help hiplint-settings'
    )
  end
  local result = vim.system({ command[1], '--version' }, { text = true }):wait(5000)
  if result.code == 0 then
    vim.health.ok(('%s at %s'):format(vim.trim(result.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(('`%s --version` failed: %s'):format(command[1], vim.trim(result.stderr or '')))
  end
end

function M.check()
  vim.health.start('hiplint')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  check_binary(vim.lsp.config.hiplint.cmd)

  -- Early releases of 0.11 cannot be asked.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('hiplint') then
    vim.health.warn('The server is not enabled', "Call `vim.lsp.enable('hiplint')`")
  end

  local filetype = vim.filetype.match({ filename = 'kernel.hip' })
  if filetype and vim.list_contains(vim.lsp.config.hiplint.filetypes, filetype) then
    vim.health.ok(('`.hip` files have the filetype `%s`'):format(filetype))
  else
    vim.health.warn(('`.hip` files have the filetype `%s`, which hiplint does not serve'):format(filetype))
  end

  for _, client in ipairs(vim.lsp.get_clients({ name = 'hiplint' })) do
    local buffers = vim.tbl_count(client.attached_buffers)
    vim.health.info(('Running in %s, on %d buffer(s)'):format(client.root_dir or 'no folder', buffers))
  end
end

return M
