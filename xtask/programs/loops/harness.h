/* What the one-dimensional loops share. Each is a function of arrays whose addresses and length it
   cannot see, and which may overlap for all that it knows. */

enum { LENGTH = 6000 };

struct loop {
    const char *name;
    /* The size of an element of `a`, `b` and `c`, and whether that is a float. */
    int size, is_float;
    int rounds;
    double (*run)(void *a, void *b, void *c, int *order, int n);
    struct loop *next;
};

void enter(struct loop *loop);

/* A loop that is run so many thousand times. Each array has 4 * n elements of type T, and `order` is a
   permutation of the numbers below n. */
#define LOOP(name, T, thousands)                                                       \
    static double name(T *a, T *b, T *c, int *order, int n);                           \
    static double run_##name(void *a, void *b, void *c, int *order, int n) {           \
        return name(a, b, c, order, n);                                                \
    }                                                                                  \
    __attribute__((constructor)) static void enter_##name(void) {                      \
        static struct loop own = {#name, sizeof(T), (T)0.5 != 0, thousands * 1000, run_##name}; \
        enter(&own);                                                                   \
    }                                                                                  \
    static double name(T *a, T *b, T *c, int *order, int n)
