/* C that needs no preprocessor, as the playground takes it. */

int printf(const char *, ...);

int dot(int n, const int *a, const int *b) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

int main(void) {
    int a[] = {1, 2, 3}, b[] = {4, 5, 6};
    printf("%d\n", dot(3, a, b));
}
