/* Rewrites what the parser would refuse or misread into forms that it keeps whole. */

extern int __predefined_declarator;

#define __extension__
#define __const__ const
#define _Static_assert(condition, ...) _Static_assert(condition, "" __VA_ARGS__)

/* The parser keeps only the first and last attributes of a list, so each gets its own. */
#define __attribute__(list) __attribute_list list
#define __attribute_list(a, b, c, d, e, f, g, h) \
  __attribute((a)) __attribute((b)) __attribute((c)) __attribute((d)) \
  __attribute((e)) __attribute((f)) __attribute((g)) __attribute((h))

/* sizeof is the one expression that carries any type name. */
#define typeof __typeof
#define __typeof__ __typeof
#define __typeof(...) __typeof(sizeof(__VA_ARGS__))
#define __builtin_va_arg(list, ...) __builtin_va_arg(list, sizeof(__VA_ARGS__))
#define __builtin_types_compatible_p(a, b) __builtin_types_compatible_p(sizeof(a), sizeof(b))
#define __builtin_offsetof(type, member) __builtin_offsetof((*(__typeof(type) *)0).member)
#define __builtin_bit_cast(type, ...) \
  ((union { __typeof(__VA_ARGS__) __from; __typeof(type) __to; }){__VA_ARGS__}.__to)

typedef void *__builtin_va_list;
