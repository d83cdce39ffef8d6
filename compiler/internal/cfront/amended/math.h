#include_next <math.h>

// glibc chooses a function by its argument's size, with an arm for long double.
#ifdef __MATH_TG
#undef __MATH_TG
#define __MATH_TG(x, name, args) (sizeof(x) == sizeof(float) ? name##f args : name args)
#endif

// It takes the builtins only from compilers that it knows.
#if defined __MATH_TG && defined isnan && defined signbit
#undef isnan
#undef isinf
#undef isfinite
#undef signbit
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)
#endif
