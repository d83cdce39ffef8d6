#ifndef __STDARG_H
#define __STDARG_H
typedef __builtin_va_list va_list, __gnuc_va_list;
#define va_start __builtin_va_start
#define va_arg(list, ...) __builtin_va_arg(list, __VA_ARGS__)
#define va_copy __builtin_va_copy
#define va_end __builtin_va_end
#endif
