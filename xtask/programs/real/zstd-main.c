/* Compresses a file with each family of match finders, and decompresses each result many times. */
#include "input.h"
#include "zstd.h"

int main(int argc, char **argv) {
    static const int levels[] = {1, 1, 3, 3, 5, 7, 13};
    size_t size;
    char *text = read_input(argc, argv, &size);
    size_t room = ZSTD_compressBound(size);
    char *packed = malloc(room), *unpacked = malloc(size);
    for (size_t round = 0; round < sizeof levels / sizeof *levels; round++) {
        /* The thorough levels get a part of the text. */
        size_t part = levels[round] > 10 ? size / 4 : size;
        size_t packed_size = ZSTD_compress(packed, room, text, part, levels[round]);
        require(!ZSTD_isError(packed_size), "compressing");
        for (int again = 0; again < 4; again++)
            require(ZSTD_decompress(unpacked, size, packed, packed_size) == part, "decompressing");
        require(memcmp(text, unpacked, part) == 0, "the text comes back");
        printf("level %d: %zu bytes\n", levels[round], packed_size);
    }
    return 0;
}
