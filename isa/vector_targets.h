// The instruction sets that vector code is compiled for. This comes before any of Highway's headers.
#pragma once

// More targets would add more to the build's time than to anyone's speed.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
