" HIP has the keywords and built-in variables of CUDA.
if exists("b:current_syntax")
  finish
endif
runtime! syntax/cuda.vim
let b:current_syntax = "hip"
