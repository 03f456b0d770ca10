/* Each program here checks itself: it exits with 0 and prints nothing unless something is wrong. */

int printf(const char *, ...);
void exit(int);

#define CHECK(...) \
    ((__VA_ARGS__) ? (void)0 : (printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__), exit(1)))

#define HAS_TYPE(value, ...) \
    _Static_assert(_Generic((value), __VA_ARGS__: 1, default: 0), #value " has another type")
