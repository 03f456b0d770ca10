#include "check.h"
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <iso646.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <uchar.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

static_assert(sizeof(jmp_buf) == 200 && sizeof(struct stat) == 144 && sizeof(fenv_t) == 32, "");
static_assert(offsetof(struct tm, tm_year) == 20 && sizeof(struct sigaction) == 152, "");
static_assert(INT64_MIN < 0 and UINT64_C(1) << 63 > 0 and S_ISDIR(S_IFDIR) and not O_RDONLY, "");
static_assert(LDBL_MANT_DIG == 64 && sizeof(float_t) == 4 && WCHAR_MAX == INT_MAX, "");

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static void (*handler)(int) = SIG_IGN;
static const double extremes[] = {DBL_MAX, -DBL_MIN, DBL_EPSILON, HUGE_VAL, NAN, FLT_MAX, M_PI};

static int ascending(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static noreturn void finish(void) { exit(EXIT_SUCCESS); }

static void classes(double zero) {
    float infinite = INFINITY;
    CHECK(isnan(zero / zero) && !isnan(infinite) && isinf(-infinite) && isfinite(DBL_MAX));
    CHECK(signbit(-zero) && !signbit(infinite) && isnormal(DBL_MIN) && !isnormal(FLT_MIN / 2));
    CHECK(fpclassify(zero) == FP_ZERO && fpclassify(DBL_TRUE_MIN) == FP_SUBNORMAL);
    CHECK(isless(zero, 1) && !isgreaterequal(NAN, zero) && isunordered(zero, extremes[4]));
    CHECK(extremes[0] * 2 == extremes[3] && 1 + extremes[2] > 1 && HUGE_VALF == infinite);
    CHECK(sqrt(zero + 16) == 4 && floorf(extremes[6]) == 3);
}

int main(int argc, char **argv) {
    assert(argc == 1 && argv[argc] == NULL);
    classes(0);
    CHECK(tolower('A' + argc) == 'b' && isdigit('0' + argc) && !isspace(EOF) && (isalpha)('x'));

    errno = 0;
    CHECK(strtol("99999999999999999999", NULL, 10) == LONG_MAX && errno == ERANGE);
    char text[32];
    int (*print)(char *, const char *, ...) = sprintf, numbers[] = {3, 1, 2};
    print(text, "%" PRId64 " %" PRIx8, INT64_MIN, UINT8_MAX);
    qsort(numbers, 3, sizeof *numbers, ascending);
    CHECK(strcmp(text, "-9223372036854775808 ff") == 0 && numbers[0] == 1);

    fd_set set;
    FD_ZERO(&set);
    FD_SET(70, &set);
    CHECK(FD_ISSET(70, &set) && !FD_ISSET(6, &set) && WEXITSTATUS(0x300) == 3);
    CHECK(be32toh(0x01020304) == 0x04030201 && handler != SIG_DFL && fflush(stdout) == 0);
    CHECK(!*(char *)&mutex && !*(char *)&condition && true);
    finish();
}
