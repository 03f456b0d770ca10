/* Powers of a matrix of integers, modulo a prime. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 96 };
static const uint64_t PRIME = 1000000007;

static void multiply(uint64_t out[N][N], uint64_t a[N][N], uint64_t b[N][N]) {
    static uint64_t product[N][N];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            uint64_t sum = 0;
            for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j] % PRIME;
            product[i][j] = sum % PRIME;
        }
    memcpy(out, product, sizeof product);
}

int main(void) {
    static uint64_t base[N][N], power[N][N];
    for (int i = 0; i < N; i++) {
        power[i][i] = 1;
        for (int j = 0; j < N; j++) base[i][j] = (i * 131 + j * 71 + i * j) % 1009;
    }
    for (uint64_t exponent = 0xfedcba9876543210; exponent; exponent >>= 1) {
        if (exponent & 1) multiply(power, power, base);
        multiply(base, base, base);
    }
    uint64_t trace = 0;
    for (int i = 0; i < N; i++) trace += power[i][i];
    printf("%lu\n", trace);
}
