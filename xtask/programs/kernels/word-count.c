/* Counts words in a hash table with open addressing. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SLOTS = 1 << 15, TEXT = 1 << 20 };

static struct entry {
    const char *word;
    uint32_t length, count;
} table[SLOTS];

static uint32_t hash(const char *word, size_t length) {
    uint32_t h = 2166136261u;
    while (length--) h = (h ^ (unsigned char)*word++) * 16777619;
    return h;
}

static struct entry *find(const char *word, size_t length) {
    for (uint32_t at = hash(word, length);; at++) {
        struct entry *entry = &table[at % SLOTS];
        if (!entry->word) *entry = (struct entry){word, length, 0};
        if (entry->length == length && memcmp(entry->word, word, length) == 0) return entry;
    }
}

int main(void) {
    static char text[TEXT];
    uint32_t seed = 11, most = 0;
    for (int i = 0, run = 0; i < TEXT - 1; i++) {
        seed = seed * 1664525 + 1013904223;
        run = run == 6 || seed >> 29 == 0 ? 0 : run + 1;
        text[i] = run ? 'a' + (seed >> 16) % 5 : ' ';
    }
    for (int round = 0; round < 40; round++)
        for (const char *at = text; *at;) {
            while (*at == ' ') at++;
            const char *start = at;
            while (*at && *at != ' ') at++;
            struct entry *entry = find(start, at - start);
            if (++entry->count > most) most = entry->count;
        }
    printf("%u\n", most);
}
