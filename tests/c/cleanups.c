/* The attribute `cleanup`, on every way out of a scope. */
#include <string.h>

#include "check.h"

static char trace[40];
static void note(char *letter) { trace[strlen(trace)] = *letter; *letter = '!'; }
#define NOTED __attribute__((cleanup(note))) char

static int traced(const char *expected) {
    int is_same = strcmp(trace, expected) == 0;
    memset(trace, 0, sizeof trace);
    return is_same;
}

static char returns(int early) {
    NOTED a = 'a';
    {
        NOTED b = 'b', c = 'c';
        if (early) return b;
    }
    return a;
}

static void falls_off(void) { NOTED a = 'a'; }

static void jumps(int n) {
    for (NOTED i = '0'; i < '9'; i++) {
        char row[n];
        NOTED body = row[0] = 'x';
        if (i == '0') continue;
        if (i == '2') break;
        body = 'y';
    }
again:;
    NOTED last = 'z';
    if (n--) goto again;
    { NOTED inner = 'i'; goto out; }
out:;
}

int main(void) {
    CHECK(returns(1) == 'b' && traced("cba") && returns(0) == 'a' && traced("cba"));
    falls_off();
    CHECK(traced("a"));
    jumps(1);
    CHECK(traced("xyx2ziz"));
    CHECK(({ NOTED value = 'v'; value; }) == 'v' && traced("v"));
}
