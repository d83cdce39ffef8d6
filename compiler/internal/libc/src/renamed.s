# The names that glibc's stdio.h gives the scanf family.

.text

.globl __isoc99_scanf
__isoc99_scanf:
  tail scanf

.globl __isoc99_fscanf
__isoc99_fscanf:
  tail fscanf

.globl __isoc99_sscanf
__isoc99_sscanf:
  tail sscanf
