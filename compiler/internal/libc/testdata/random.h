static unsigned long next(void) {
  static unsigned long state = 1;
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return state ^ state >> 29;
}

#define COUNT(array) (sizeof array / sizeof *array)
