// Code that the optimizer replaces by something quite different.
#include "check.h"
#include <stdint.h>
#include <string.h>

#define APART __attribute__((noinline)) static

APART uint32_t big32(const uint8_t *p) { return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
APART int little16(const uint8_t *p, int i) { return p[i] + (p[i + 1] << 8); }
APART int signed16(const int8_t *p) { return p[0] * 256 | (uint8_t)p[1]; }
APART uint32_t swap32(uint32_t x) { return x >> 24 | (x >> 8 & 0xff00) | (x << 8 & 0xff0000) | x << 24; }
APART void put32(uint8_t *p, int32_t x) { p[0] = x >> 24, p[1] = x >> 16, p[2] = x >> 8, p[3] = x; }
APART void magic(uint8_t *p) { p[2] = 'c', p[0] = 'a', p[1] = 0xfe, p[3] = 'd', p[4] = 'e'; }
APART int changed(uint8_t *p, uint8_t *q) {
    int low = p[0];
    *q = 7;
    return low | p[1] << 8;
}
APART int is_header(const void *p) { return memcmp(p, "GIF89a;", 7) == 0; }
APART int first(const void *p, const void *q) { return memcmp(p, q, 1); }
APART void pad(char *p) { memset(p, 0xab, 11); }
APART uint8_t mix(uint8_t a, int8_t b) { return a * 3 + (b ^ 0x155); }
APART int cancel(int a, int b) { return (a + 3) + (b + 4) - a; }
APART int is_digit(int c) { return c >= '0' && c <= '9'; }

APART int days(int month) {
    switch (month) {
    case 2: return 28;
    case 4: case 6: case 9: case 11: return 30;
    case -1: return -200;
    default: return 31;
    }
}

APART const char *name(unsigned char n) {
    const char *text = "many";
    switch (n) {
    case 1: text = "one"; break;
    case 2: text = "two"; break;
    case 4: text = "four"; break;
    }
    return text;
}

APART int comments(const char *text) {
    int state = 0, count = 0;
    for (; *text; text++) {
        switch (state) {
        case 0: if (*text == '/') state = 1; break;
        case 1: state = *text == '*' ? 2 : 0; break;
        case 2: if (*text == '*') state = 3; break;
        case 3:
            if (*text == '/') state = 0, count++;
            else if (*text != '*') state = 2;
        }
    }
    return count * 10 + state;
}

struct node { int key; struct node *left, *right; };

APART int depth(const struct node *node, int key) {
    int steps = 0;
    for (; node; steps++) node = key < node->key ? node->left : node->right;
    return steps;
}

APART void merge(int *out, const int *a, const int *b, int n) {
    for (int i = 0, j = 0, k = 0; k < n;) {
        if (a[i] <= b[j]) out[k++] = a[i++];
        else out[k++] = b[j++];
    }
}

int main(void) {
    uint8_t bytes[12] = {0x81, 2, 3, 0xf4, 5};
    CHECK(big32(bytes) == 0x810203f4 && little16(bytes, 2) == 0xf403);
    CHECK(signed16((int8_t *)bytes + 3) == -3067 && swap32(0x810203f4) == 0xf4030281);
    CHECK(changed(bytes, bytes) == 0x281 && changed(bytes, bytes + 1) == 0x707);
    put32(bytes + 1, -0x1020305);
    CHECK(big32(bytes + 1) == 0xfefdfcfb && bytes[0] == 7 && bytes[5] == 0);
    magic(bytes);
    CHECK(big32(bytes) == 0x61fe6364 && bytes[4] == 'e' && bytes[5] == 0);
    pad((char *)bytes);
    CHECK(bytes[0] == 0xab && bytes[10] == 0xab && bytes[11] == 0);
    CHECK(is_header("GIF89a;x") && !is_header("GIF89a:") && !is_header("gIF89a;"));
    CHECK(first("\xf0", "a") > 0 && first("a", "b") < 0 && first("ab", "ac") == 0);
    CHECK(strlen("four\0more" + 1) == 3 && strcmp("ab", "abc") < 0 && memcmp("a\0b", "a\0a", 3) > 0);
    CHECK(mix(200, -3) == 0 && cancel(5, 6) == 13 && cancel(-9, 1) == 8);
    CHECK(is_digit('0') && is_digit('9') && !is_digit('/') && !is_digit(':') && !is_digit(INT32_MIN));
    CHECK(days(2) == 28 && days(3) == 31 && days(11) == 30 && days(-1) == -200 && days(-2) == 31);
    CHECK(!strcmp(name(4), "four") && !strcmp(name(3), "many") && !strcmp(name(129), "many"));
    CHECK(comments("a /* b **/ / /**/ /* *") == 23 && comments("") == 0);

    struct node leaf = {9}, right = {7, 0, &leaf}, root = {5, 0, &right};
    CHECK(depth(&root, 1) == 1 && depth(&root, 6) == 2 && depth(&root, 8) == 3);
    int out[5];
    merge(out, (int[]){1, 4, 6, 99}, (int[]){2, 3, 99}, 5);
    CHECK(out[0] == 1 && out[1] == 2 && out[2] == 3 && out[3] == 4 && out[4] == 6);
    return 0;
}
