#ifndef _BITS_TYPES_H
#define _BITS_TYPES_H
typedef long ssize_t, off_t, time_t, clock_t;
#endif
