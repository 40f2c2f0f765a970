" HIP is edited like C++.
runtime! ftplugin/cpp.vim
