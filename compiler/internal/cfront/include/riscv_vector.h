#ifndef __RISCV_VECTOR_H
#define __RISCV_VECTOR_H
/* The compiler knows the intrinsics by name, so only their types are declared. */
#include <stddef.h>
#include <stdint.h>

enum __RISCV_VXRM { __RISCV_VXRM_RNU, __RISCV_VXRM_RNE, __RISCV_VXRM_RDN, __RISCV_VXRM_ROD };
enum __RISCV_FRM { __RISCV_FRM_RNE, __RISCV_FRM_RTZ, __RISCV_FRM_RDN, __RISCV_FRM_RUP, __RISCV_FRM_RMM };

/* The attribute gives each name its vector type. The list is made from the table of types. */
typedef __attribute__((rvv_type)) int
#include <__riscv_vector_types.h>
;
#endif
