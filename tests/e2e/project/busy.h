#include <cstring>
#include <hip/hip_runtime.h>

inline bool is_busy(const char* text) { return strcmp(text, "device not ready") == 0; }
