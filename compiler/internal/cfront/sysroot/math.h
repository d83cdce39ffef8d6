#include_next <math.h>

// glibc's forms of these have an arm for long double.
#undef fpclassify
#undef isnormal
#undef isnan
#undef isinf
#undef isfinite
#undef signbit
#define fpclassify(x) (sizeof(x) == sizeof(double) ? __fpclassify(x) : __fpclassifyf(x))
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)
