/* Records that hold their integers with the high byte first. */
#include <stddef.h>
#include <string.h>

#include "check.h"

struct native { short low_first; };
#pragma scalar_storage_order big-endian
struct header { char tag[2]; short kind; unsigned length; long stamp; struct native inner; };
struct __attribute__((packed)) tight { char pad; int value; unsigned short sum; };
#pragma scalar_storage_order default

static struct header fixed = {"ab", -2, 0x01020304, 0x1122334455667788, {1}};

int main(void) {
    CHECK(memcmp(&fixed, "ab\xff\xfe\1\2\3\4\x11\x22\x33\x44\x55\x66\x77\x88\1\0", 18) == 0);
    CHECK(fixed.kind == -2 && fixed.length == 0x01020304 && fixed.stamp == 0x1122334455667788);
    CHECK(sizeof fixed.kind == 2 && offsetof(struct header, stamp) == 8 && offsetof(struct tight, value) == 1);

    struct tight tight = {7, 255, 0xffff}, *at = &tight;
    CHECK(at->value++ == 255 && (at->sum += 3) == 2 && (at->value *= -1) == -256);
    CHECK(memcmp(at, "\7\xff\xff\xff\0\0\2", 7) == 0);
}
