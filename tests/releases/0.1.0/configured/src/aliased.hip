#include <alias.h>
bool bad(hipError_t e) { return e == cudaErrorInvalidValue; }
