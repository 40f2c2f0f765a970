vim.filetype.add({ extension = { hip = 'hip', hu = 'hip' } })
