/* Faults whose bits travel far, and correct programs that tempt a false alarm. The argument names
 * one. A line marked "CULPRIT NAME KIND" is the origin of that case; any other case is clean. */
#include <math.h>
#include <pthread.h>
#include <riscv_vector.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CASE(name) __attribute__((noinline)) static void name(void)
#define STRIPS(config, total) for (size_t i = 0, vl; i < (total) && (vl = __riscv_vsetvl_##config((total) - i)); i += vl)

static uint8_t bytes[600];
static int32_t words[64];
static volatile size_t sixteen = 16;

__attribute__((noinline)) static void show(const volatile void *data, size_t size)
{
    unsigned hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + ((const volatile uint8_t *)data)[i];
    printf("%08x\n", hash);
}

/* The bits cross a thread's stack, the heap and a pipe, where no shadow follows them. */
static void *pad(void *pipe)
{
    uint8_t key[16];
    asm volatile("vsetivli zero, 16, e8, m1, ta, ma; vmv.v.i v8, 0; vsetivli zero, 5, e8, m1, ta, ma");
    asm volatile("vle8.v v8, (%0)" ::"r"(bytes)); /* CULPRIT far tail-agnostic */
    asm volatile("vsetivli zero, 16, e8, m1, ta, ma; vse8.v v8, (%0)" ::"r"(key) : "memory");
    return (void *)write(*(int *)pipe, memcpy(malloc(16), key, sixteen), 16);
}

CASE(far)
{
    int ends[2];
    pthread_t thread;
    if (pipe(ends) == 0 && pthread_create(&thread, NULL, pad, &ends[1]) == 0 && read(ends[0], bytes, 16) == 16)
        show(bytes, 16);
}

CASE(libm)
{
    asm volatile("vsetivli zero, 4, e32, m1, ta, ma; vle32.v v20, (%0)" ::"r"(bytes));
    words[4] = cbrt(sixteen); /* CULPRIT libm clobbered-state */
    asm volatile("vsetivli zero, 4, e32, m1, ta, ma; vse32.v v20, (%0)" ::"r"(words) : "memory");
    show(words, 20);
}

CASE(inlined)
{
    asm volatile("vsetivli zero, 4, e32, m1, ta, ma; vle32.v v20, (%0)" ::"r"(bytes));
    putchar('>'); /* CULPRIT inlined clobbered-state */
    asm volatile("vsetivli zero, 4, e32, m1, ta, ma; vse32.v v20, (%0)" ::"r"(words) : "memory");
    show(words, 16);
}

static void give_up(int signal) { _exit(signal); }

CASE(handled)
{
    signal(SIGILL, give_up);
    asm volatile("vsetivli zero, 4, e32, m1, ta, ma");
    getppid();
    asm volatile("vle32.v v8, (%0)" ::"r"(words)); /* CULPRIT handled vill */
}

/* At -O0 every variable is stored at VLMAX to a frame that grows with it. */
CASE(overflow)
{
    size_t total = 0;
    STRIPS(e8m2, sizeof bytes) {
        vuint8m2_t v = __riscv_vle8_v_u8m2(bytes + i, vl);
        v = __riscv_vand(v, 3, vl);
        vuint8m1_t sum = __riscv_vredsum(v, __riscv_vmv_s_x_u8m1(0, 1), vl); /* CULPRIT overflow vlen-assumption */
        total += __riscv_vmv_x(sum);
    }
    printf("%zu\n", total);
}

CASE(overlap)
{
    STRIPS(e8m1, 256) {
        vuint8m1_t v = __riscv_vle8_v_u8m1(bytes + i, vl); /* CULPRIT overlap vlen-assumption */
        __riscv_vse8(bytes + 64 + i, v, vl);
    }
    show(bytes, 320);
}

/* The store looks like the spill beside it, but scalar code reads a fixed part of it back. */
CASE(buffer)
{
    size_t vlmax = __riscv_vsetvlmax_e8m1();
    vuint8m1_t sums = __riscv_vmv_v_x_u8m1(0, vlmax);
    uint8_t lanes[128];
    STRIPS(e8m1, 256)
        sums = __riscv_vadd_tu(sums, sums, __riscv_vle8_v_u8m1(bytes + i, vl), vl);
    getppid();
    __riscv_vse8(lanes, sums, vlmax); /* CULPRIT buffer vlen-assumption */
    show(lanes, 16);
}

CASE(banner)
{
    long zeros = 0;
    STRIPS(e8m1, sizeof bytes)
        zeros += __riscv_vcpop(__riscv_vmseq(__riscv_vle8_v_u8m1(bytes + i, vl), 0, vl), vl);
    printf("%ld with vl=%zu of %zu\n", zeros, __riscv_vsetvl_e8m1(sixteen + 120), __riscv_vlenb());
}

CASE(trace)
{
    STRIPS(e32m1, 10) {
        printf("vl=%zu\n", vl);
        __riscv_vse32(words + i, __riscv_vmv_v_x_i32m1(3, vl), vl);
    }
    show(words, 40);
}

CASE(timed)
{
    long start, end, zeros = 0;
    asm volatile("rdcycle %0" : "=r"(start)::"memory");
    STRIPS(e8m1, sizeof bytes)
        zeros += __riscv_vcpop(__riscv_vmseq(__riscv_vle8_v_u8m1(bytes + i, vl), 0, vl), vl);
    asm volatile("rdcycle %0" : "=r"(end) : "r"(zeros));
    printf("%ld in %ld cycles\n", zeros, end - start);
}

/* At VLEN=128 this outlasts a thread's turn, and at 1024 it does not. */
static void *slow(void *unused)
{
    static uint8_t wide[1 << 18];
    STRIPS(e8m1, sizeof wide)
        __riscv_vse8(wide + i, __riscv_vmv_v_x_u8m1(1, vl), vl);
    printf("slow %d\n", wide[sixteen]);
    return unused;
}

static void *quick(void *unused) { return puts("quick"), unused; }

CASE(race)
{
    pthread_t a, b;
    pthread_create(&a, NULL, slow, NULL), pthread_create(&b, NULL, quick, NULL);
    pthread_join(a, NULL), pthread_join(b, NULL);
}

/* With threads the clock follows the count of instructions, but the count beside it is no timing. */
static void *count_zeros(void *unused)
{
    long zeros = 0;
    clock_t start = clock();
    STRIPS(e8m1, sizeof bytes)
        zeros += __riscv_vcpop(__riscv_vmseq(__riscv_vle8_v_u8m1(bytes + i, vl), 0, vl), vl);
    if (unused)
        asm volatile("vsetivli zero, 1, e8, m1, ta, ma; vmv.x.s %0, v30" : "=r"(zeros)); /* CULPRIT clocked_fault uninitialized-register */
    printf("%ld in %5ld ticks\n", zeros, 1000 * (clock() - start));
    return NULL;
}

static void in_thread(void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, count_zeros, argument), pthread_join(thread, NULL);
}

CASE(clocked) { in_thread(NULL); }

CASE(clocked_fault) { in_thread(bytes); }

/* The helper has vector code of its own, but the register is its caller's. */
CASE(helper)
{
    __riscv_vse32(words + 8, __riscv_vmv_v_x_i32m1(3, 4), 4);
    show(words + 8, 16);
    getppid();
    words[12]++;
}

CASE(nested)
{
    asm volatile("vsetivli zero, 4, e32, m1, ta, ma; vle32.v v20, (%0)" ::"r"(bytes));
    helper(); /* CULPRIT nested clobbered-state */
    asm volatile("vsetivli zero, 4, e32, m1, ta, ma; vse32.v v20, (%0)" ::"r"(words) : "memory");
    show(words, 16);
}

CASE(strips)
{
    vuint8m1_t v = __riscv_vle8_v_u8m1(bytes, 16);
    printf("%d in %zu strips\n", __riscv_vmv_x(__riscv_vredsum(v, v, 16)), sizeof bytes / __riscv_vlenb());
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof bytes; i++)
        ((volatile uint8_t *)bytes)[i] = i * 7 + 1;
#define RUN(name) if (argc == 2 && strcmp(argv[1], #name) == 0) return name(), 0
    RUN(far); RUN(libm); RUN(handled); RUN(overflow); RUN(overlap);
    RUN(inlined); RUN(buffer); RUN(banner); RUN(trace); RUN(timed); RUN(race);
    RUN(clocked); RUN(clocked_fault); RUN(nested); RUN(strips);
    return 2;
}
