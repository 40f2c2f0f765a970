// CUB's utilities that hipCUB lacks.
#include <cub/cub.cuh>

#include <cstdlib>
#include <cstring>

#include "expect.h"

__global__ void kernel(const int* in, int* out) {
  const int n = in[threadIdx.x], steps = n / 7 + (n % 7 != 0);
  EXPECT(CUB_MAX(n, 500) == (n > 500 ? n : 500) && CUB_MIN(n, 500) == (n < 500 ? n : 500));
  EXPECT(CUB_QUOTIENT_FLOOR(n, 3 + 4) == n / 7 && CUB_QUOTIENT_CEILING(n, 3 + 4) == steps);
  EXPECT(CUB_ROUND_DOWN_NEAREST(n, 3 + 4) == n - n % 7 && CUB_ROUND_UP_NEAREST(n, 3 + 4) == 7 * steps);
}

void run(const int* in, int* out, int n) {
  int calls = 0;
  CubDebugExit((calls++, cub::SyncStream(0)))
  if (calls == 1 && cub::CurrentDevice() == 0 && cub::DeviceCount() == 2) kernel<<<1, 128>>>(in, out);
}
