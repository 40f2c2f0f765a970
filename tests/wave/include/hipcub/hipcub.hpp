#pragma once
#include <hip/hip_runtime.h>
#define HipcubDebug(status) (status)
