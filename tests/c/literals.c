#include "check.h"

HAS_TYPE(2147483647, int);
HAS_TYPE(2147483648, long);
HAS_TYPE(0x80000000, unsigned);
HAS_TYPE(01000000000000000000000, unsigned long);
HAS_TYPE(1llU, unsigned long long);
HAS_TYPE('a', int);
HAS_TYPE(L'a', int);
HAS_TYPE(u'a', unsigned short);
HAS_TYPE(U'a', unsigned);
HAS_TYPE(u8"a", char *);
HAS_TYPE(&"ab", char (*)[3]);

int main(void) {
    CHECK(017 == 15 && 0XfF == 255 && 0b101 == 5);
    CHECK(1.e2 == 100 && .5E+1f == 5 && 0x1.8p1 == 3 && 0x.1P4f == 1 && 09.5 == 9.5);
    CHECK(4.9406564584124654e-324 > 0 && 1.00000005960464477539062500001f > 1);
    CHECK('\a' == 7 && '\b' == 8 && '\f' == 12 && '\v' == 11 && '\e' == 27 && '\?' == '?');
    CHECK('\377' == -1 && '\x41' == 'A' && '\'' == 39 && '"' == 34 && 'ab' == 0x6162);
    CHECK(L'é' == 0xe9 && u'\u20ac' == 0x20ac && U'😀' == 0x1f600 && L'\xffffffff' == -1);

    CHECK(sizeof "a\0b" == 4 && sizeof "\1234" == 3 && sizeof("\x1" "2") == 3);
    CHECK(sizeof "é" == 3 && "\u00e9"[0] == '\xc3' && sizeof u8"\U0001f600" == 5);
    CHECK(sizeof u"😀" == 6 && u"😀"[0] == 0xd83d && u"😀"[1] == 0xde00);
    CHECK(sizeof("é" L"b") == 12 && ("é" L"b")[0] == 0xe9 && U"€"[0] == 0x20ac);
    CHECK(2["abc"] == 'c' && sizeof __func__ == 5 && __func__[0] == 'm');

    int digraphs<:2:> = <% 1, 2 %>, größe = 3, with$dollar = 4;
    CHECK(digraphs<:1:> + größe + with$dollar == 9);
}
