/* A table-driven CRC and a rotate-and-multiply hash over one buffer. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t crc_table[256];

static uint32_t crc(uint32_t state, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) state = crc_table[(state ^ bytes[i]) & 255] ^ state >> 8;
    return state;
}

static uint64_t rotate(uint64_t x, int by) { return x << by | x >> (64 - by); }

static uint64_t mix(uint64_t seed, const uint8_t *bytes, size_t size) {
    uint64_t lanes[4] = {seed, seed + 1, seed + 2, seed + 3};
    for (size_t at = 0; at + 32 <= size; at += 32)
        for (int lane = 0; lane < 4; lane++) {
            uint64_t word;
            memcpy(&word, bytes + at + 8 * lane, sizeof word);
            lanes[lane] = rotate(lanes[lane] + word * 0x9e3779b97f4a7c15, 29) * 0xd6e8feb86659fd93;
        }
    return lanes[0] ^ rotate(lanes[1], 7) ^ rotate(lanes[2], 19) ^ rotate(lanes[3], 41);
}

int main(void) {
    static uint8_t buffer[1 << 16];
    for (uint32_t i = 0; i < 256; i++) {
        uint32_t entry = i;
        for (int bit = 0; bit < 8; bit++) entry = entry & 1 ? entry >> 1 ^ 0xedb88320 : entry >> 1;
        crc_table[i] = entry;
    }
    for (size_t i = 0; i < sizeof buffer; i++) buffer[i] = i * i >> 3;
    uint32_t state = ~0u;
    uint64_t hash = 0;
    for (int round = 0; round < 600; round++) state = crc(state, buffer, sizeof buffer);
    for (int round = 0; round < 20000; round++) hash = mix(hash, buffer, sizeof buffer);
    printf("%x %lx\n", state, hash);
}
