" HIP is indented like C++.
runtime! indent/cpp.vim
