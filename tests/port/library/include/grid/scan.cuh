#pragma once

namespace grid {
#include "scan_steps.inl"
}
