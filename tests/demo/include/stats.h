#pragma once

#include <cuda_runtime.h>

// Adds the readings to *sum. All pointers are the device's.
void sum_readings(const float* readings, int count, float* sum);

// Appends the index of each reading above the limit to `found`, and counts them in *total.
void find_outliers(const float* readings, int count, float limit, int* found, int* total);
