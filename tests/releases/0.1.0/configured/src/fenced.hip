#ifdef WITH_GREEN_GPU
bool bad(hipError_t e) { return e == cudaErrorInvalidValue; }
#endif
