__thread int calls = 40;

int answer(void) { return ++calls; }

void crash(void) { *(volatile int *)16 = 1; }
