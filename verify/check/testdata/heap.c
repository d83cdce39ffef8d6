/* Vector accesses at the edges of heap blocks. The argument names one. A line marked "CULPRIT NAME"
 * overruns its block in that case; any other case is clean. */
#include <malloc.h>
#include <riscv_vector.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CASE(name) __attribute__((noinline)) static void name(void)
#define LOAD(type, vl, instruction, ...) \
    asm volatile("vsetivli zero, " #vl ", " #type ", m1, ta, ma; " instruction ::__VA_ARGS__ : "memory")

static volatile size_t twelve = 12;

CASE(exact) { LOAD(e8, 12, "vle8.v v8, (%0)", "r"(malloc(twelve))); }

CASE(one_more) { LOAD(e8, 13, "vle8.v v8, (%0)", "r"(malloc(twelve))); } /* CULPRIT one_more */

CASE(before) { LOAD(e8, 4, "vle8.v v8, (%0)", "r"((char *)malloc(twelve) - 1)); } /* CULPRIT before */

CASE(next_strip) { LOAD(e8, 4, "vle8.v v8, (%0)", "r"((char *)calloc(3, twelve) + 36)); } /* CULPRIT next_strip */

CASE(masked_off) { LOAD(e8, 16, "vid.v v8; vmsleu.vi v0, v8, 11; vle8.v v8, (%0), v0.t", "r"(malloc(twelve))); }

CASE(first_fault) { LOAD(e8, 16, "vle8ff.v v8, (%0)", "r"(malloc(twelve))); }

CASE(segments) { LOAD(e8, 5, "vlseg3e8.v v8, (%0)", "r"(malloc(twelve))); } /* CULPRIT segments */

CASE(strided) { LOAD(e8, 2, "vlse8.v v8, (%0), %1", "r"(malloc(twelve)), "r"(100)); } /* CULPRIT strided */

CASE(backwards) { LOAD(e8, 12, "vlse8.v v8, (%0), %1", "r"((char *)malloc(twelve) + 11), "r"(-1)); }

CASE(two_blocks)
{
    char *a = malloc(twelve), *b = malloc(twelve);
    LOAD(e8, 2, "vlse8.v v8, (%0), %1", "r"(a), "r"(b - a));
}

CASE(indexed) { LOAD(e8, 13, "vid.v v9; vluxei8.v v8, (%0), v9", "r"(malloc(twelve))); } /* CULPRIT indexed */

CASE(grown) { LOAD(e8, 16, "vle8.v v8, (%0)", "r"(realloc(malloc(twelve), twelve + 4))); }

CASE(shrunk) { LOAD(e8, 16, "vle8.v v8, (%0)", "r"(realloc(malloc(64), twelve))); } /* CULPRIT shrunk */

CASE(reused)
{
    void *volatile old = malloc(twelve);
    free(old);
    LOAD(e8, 16, "vle8.v v8, (%0)", "r"(malloc(twelve + 4)));
}

CASE(aligned) { LOAD(e8, 13, "vle8.v v8, (%0)", "r"(aligned_alloc(64, twelve))); } /* CULPRIT aligned */

CASE(posix)
{
    void *p;
    if (posix_memalign(&p, 64, twelve) == 0)
        LOAD(e8, 13, "vle8.v v8, (%0)", "r"(p)); /* CULPRIT posix */
}

CASE(usable)
{
    void *p = malloc(twelve);
    if (malloc_usable_size(p) >= 16)
        LOAD(e8, 16, "vle8.v v8, (%0)", "r"(p));
}

/* Its instruction is hot by then. */
CASE(last_strip)
{
    char *p = malloc(50000 * twelve);
    for (size_t at = 0; at < 50000 * twelve; at += 13)
        LOAD(e8, 13, "vle8.v v8, (%0)", "r"(p + at)); /* CULPRIT last_strip */
}

/* The child's block is where the parent has a smaller one. */
CASE(forked)
{
    void *volatile own = malloc(twelve);
    if (fork() == 0) {
        free(own);
        LOAD(e8, 16, "vle8.v v8, (%0)", "r"(malloc(twelve + 4)));
        _exit(0);
    }
    wait(NULL);
    LOAD(e8, 13, "vle8.v v8, (%0)", "r"(own)); /* CULPRIT forked */
}

/* One instruction goes through many blocks at one address, and the last is too short for it. */
CASE(late)
{
    for (volatile int i = 0; i < 3000; i++) {
        void *p = malloc(twelve + (i < 2999));
        LOAD(e8, 13, "vle8.v v8, (%0)", "r"(p)); /* CULPRIT late */
        free(p);
    }
}

/* It has got used to the stack. */
CASE(from_the_stack)
{
    char own[16], *block = malloc(twelve);
    for (volatile int i = 0; i < 3000; i++)
        LOAD(e8, 13, "vle8.v v8, (%0)", "r"(i < 2999 ? own : block)); /* CULPRIT from_the_stack */
}

CASE(inherited)
{
    void *volatile own = malloc(twelve);
    if (fork() == 0) {
        LOAD(e8, 13, "vle8.v v8, (%0)", "r"(own)); /* CULPRIT inherited */
        _exit(0);
    }
    free(own);
    wait(NULL);
}

__attribute__((noinline)) void __strlen_vector(const char *s) { LOAD(e8, 16, "vle8.v v8, (%0)", "r"(s)); }

CASE(library) { __strlen_vector(malloc(twelve)); }

int main(int argc, char **argv)
{
#define RUN(name) if (argc == 2 && strcmp(argv[1], #name) == 0) return name(), 0
    RUN(exact); RUN(one_more); RUN(before); RUN(next_strip); RUN(masked_off); RUN(first_fault); RUN(segments);
    RUN(strided); RUN(backwards); RUN(two_blocks); RUN(indexed); RUN(grown); RUN(shrunk); RUN(reused);
    RUN(aligned); RUN(posix); RUN(usable); RUN(forked); RUN(library); RUN(last_strip); RUN(inherited); RUN(late);
    RUN(from_the_stack);
    return 2;
}
