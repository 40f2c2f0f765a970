#include "busy.h"

bool must_wait(hipError_t status) { return is_busy(hipGetErrorString(status)); }
