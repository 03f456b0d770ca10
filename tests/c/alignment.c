#include "check.h"
#include <stdalign.h>
#include <stddef.h>
#include <stdlib.h>

#define ALIGNED(object, bytes) ((unsigned long)&(object) % (bytes) == 0)

struct __attribute__((packed)) packed { char c; int i; double d; };
struct partly { char c; int i __attribute__((packed)); short s; };
struct roomy { char c; } __attribute__((aligned(32)));
struct inner { char c; alignas(16) char d; alignas(long) char e; };
struct both { char c; long l __attribute__((aligned(2))); } __attribute__((packed));
typedef int loose __attribute__((aligned(1)));
typedef int byte __attribute__((mode(QI)));

_Static_assert(sizeof(struct packed) == 13 && alignof(struct packed) == 1, "");
_Static_assert(sizeof(struct partly) == 8 && offsetof(struct partly, s) == 6, "");
_Static_assert(sizeof(struct roomy[2]) == 64 && sizeof(struct both) == 10, "");
_Static_assert(sizeof(struct inner) == 32 && offsetof(struct inner, e) == 24, "");
_Static_assert(sizeof(struct { char c; loose i; }) == 5 && sizeof(byte) == 1, "");
_Static_assert(alignof(max_align_t) == 16 && alignof(__int128) == 16, "");

/* Just inside parentheses, an attribute is about the type that is derived outside them. */
#define AT(bytes) __attribute__((aligned(bytes)))
#define AFTER_A_CHAR(member) sizeof(struct { char c; member; })
long (AT(16) *to_aligned);
int (__attribute__((mode(DI))) *to_long);
_Static_assert(__alignof__(to_aligned) == 8 && __alignof__(*to_aligned) == 16, "");
_Static_assert(sizeof *to_long == 8, "");
_Static_assert(AFTER_A_CHAR(long (AT(16) *m)) == 16 && AFTER_A_CHAR(long *(AT(16) m)) == 32, "");
_Static_assert(AFTER_A_CHAR(long (AT(2) m)) == 10 && AFTER_A_CHAR(long (AT(2) m)[3]) == 26, "");
_Static_assert(AFTER_A_CHAR(long *AT(32) (AT(16) m)) == 32, "");
_Static_assert(AFTER_A_CHAR(long (AT(32) AT(16) m)) == 32, "");
_Static_assert(AFTER_A_CHAR(long (__attribute__((packed)) m)) == 16, "");

char odd, sixteen[16], odder;
alignas(256) char page;

static __attribute__((noinline, unused)) int receives(char c, struct roomy r) {
    return ALIGNED(r, 32) && r.c == c;
}

int main(void) {
    char a = 1, array[17], b = 2;
    alignas(64) int local = 0;
    static short kept __attribute__((aligned(128)));
    struct roomy r = {3};
    CHECK(ALIGNED(sixteen, 16) && ALIGNED(array, 16) && ALIGNED(page, 256) && &a != &b);
    CHECK(ALIGNED(local, 64) && ALIGNED(kept, 128) && ALIGNED(r, 32) && receives(3, r));
    CHECK(__alignof__(local) == 64 && __alignof__(page) == 256 && __alignof__(array) == 1);

    struct packed p[2] = {{1, 2, 3}, {4, 5, 6}};
    struct inner i;
    p[1].i += p[0].d;
    CHECK(p[1].i == 8 && p[1].c == 4 && p[1].d == 6);
    CHECK(__alignof__(p->d) == 1 && __alignof__(i.d) == 16);

    char *block = aligned_alloc(512, 512);
    CHECK(ALIGNED(*block, 512));
    free(block);

    for (int length = 1; length < 100; length += 17) {
        _Alignas(64) char grown[length];
        char *taken = __builtin_alloca_with_align(length, 1024);
        grown[length - 1] = 1, taken[length - 1] = 2;
        CHECK(ALIGNED(*grown, 64) && ALIGNED(*taken, 128) && grown[length - 1] == 1);
    }
}
