// What the kernels of this folder share. Each counts its checks in out[0], and leaves the line of
// one that failed in out[1].
#pragma once

#define EXPECT(holds) (atomicAdd(out, 1), (holds) ? 0 : atomicMax(out + 1, __LINE__))

template <class To, class From>
__device__ To bits_as(From from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

__device__ inline unsigned scrambled(unsigned seed) {
  seed = (seed ^ seed >> 15) * 0x9e3779b1u + 12345;
  return (seed ^ seed >> 13) * 0x85ebca6bu >> 3;
}

// A word in which most bytes lie at the edge of a range.
__device__ inline unsigned edgy(unsigned seed) {
  const unsigned char edges[] = {0x00, 0x01, 0x7f, 0x80, 0x81, 0xfe, 0xff};
  unsigned word = 0;
  for (int byte = 0; byte < 4; byte++) {
    const unsigned pick = scrambled(4 * seed + byte);
    word = word << 8 | (pick % 10 < 7 ? edges[pick % 10] : pick >> 8 & 0xff);
  }
  return word;
}
