#include "check.h"

typedef int T;
typedef int binary(int, int);
typedef int row[];

int tentative, tentative, tentative = 4, tentative;
int one_element[];
extern int later[];
static int hidden;
extern int hidden;
static row two = {1, 2}, three = {1, 2, 3};
_Thread_local int own = 3;

enum ahead *early;
enum ahead { AHEAD = 2 };
struct completed completed;
struct completed { int member; };

static binary minus;
static int minus(int a, int b) { return a - b; }
inline int exported(void) { return 1; }
extern int exported(void);
static inline int private(void) { return 2; }

int magnitude(int) __asm__("abs");
int renamed __asm__("other_name") = 6;

/* What cannot be computed with can still be declared. */
long double extended(long double);
extern double _Complex complex_object;
_Float128 quadruple(_Float64x);
_Static_assert(sizeof(struct { char c; long double d; }) == 32 && sizeof extended(1) == 16, "");

static int counter(void) {
    static int count = 10;
    { static int count; count += 5; }
    return count++;
}

static int shadows(int T) { return T * 2; }

static void typedef_names(void) {
    { T T = sizeof(T); CHECK(T == 4); }
    { unsigned T = 1; CHECK((T) - 2 > 0); }
    { enum { T = 7 }; CHECK(T * T == 49); }
    { typedef char T; T(x) = 1; CHECK(sizeof x == 1); }
    for (int T = 0; T < 1; T++) CHECK(T == 0);
    struct T { T T; } s = {.T = 1};
    goto T;
T:  CHECK((T)-1.5 == -s.T && shadows(4) == 8);
}

static void tags(void) {
    struct completed;
    struct inner { struct completed *link; };
    struct completed { char bytes[3]; };
    CHECK(sizeof *(struct inner){0}.link == 3);
}

static double old(c, f, s, n) char c; float f; register short *s; { return c + f + *s + n; }
static int announced(char, short);
static int announced(c, s) char c; short s; { return c + s; }
static implicit(a) { return a + 1; }
static int unprototyped();
static int no_result(int n) { if (n) return n; }

int main(void) {
    CHECK(tentative == 4 && !one_element[0] && later[1] == 9 && !hidden && own++ == 3);
    CHECK(sizeof two == 8 && sizeof three == 12 && !early && !completed.member);
    CHECK(minus(3, 1) == 2 && exported() + private() == 3 && magnitude(-renamed) == 6);
    CHECK(counter() == 10 && counter() == 11);
    int tentative = 5;
    { extern int tentative; CHECK(tentative == 4); }
    typedef_names();
    tags();

    short s = 2;
    CHECK(old(257, 0.5f, &s, 4) == 7.5 && implicit(1) == 2 && announced(1, 2.5) == 3);
    CHECK(unprototyped((char)1, 2.0f) == 3);
    no_result(0);

    const typeof(s) *pointer = &s;
    HAS_TYPE(pointer, const short *);
    HAS_TYPE(*pointer, short);
    _Generic(s, short: tentative, default: hidden) = 8;
    CHECK(tentative == 8 && _Generic(s++, char: 1, default: 2) == 2 && s == 2);
}

int later[2] = {8, 9};
static int unprototyped(int a, double b) { return a + b; }
