// A first step towards AMD: waits until a GPU answers.
#include <hip/hip_runtime.h>

int main() {
  hipError_t status;
  do {
    status = hipStreamQuery(nullptr);
    if (status == cudaErrorCudartUnloading) return 2;
  } while (status == hipErrorNotReady);
  return status == hipSuccess ? 0 : 1;
}
