//! Single calls. But for those that stop, each expectation is what glibc 2.36 prints for its line.

use expect_test::{Expect, expect};

#[track_caller]
fn check(lines: &str, expected: Expect) {
    let outcomes = lines.trim().lines().map(|line| crate::script::run(line.trim()) + "\n");
    expected.assert_eq(&outcomes.collect::<String>());
}

#[test]
fn integers_are_formatted() {
    let lines = r#"
        printf("%d|%5d|%-5d|%05d|%+d|% d|%.3d|%08.3d|%.0d|", -7, 7, 7, -7, 7, 7, 7, 7, 0)
        printf("%u %o %#o %#.0o %x %#X %#x %#06x", -1, 8, 8, 0, 255, 255, 0, 255)
        printf("%hhd %hu %ld %llx %zu %jd", 200, -1, -9000000000, 9000000000, 9000000000, 9000000000)
        printf("%*d|%*d|%.*d|%.*d|%%", 4, 1, -4, 1, 3, 1, -3, 1)
        printf("%p|%7p|%p|%+8p", 0, 0, 4096, 255)
    "#;
    let expected = expect![[r#"
        -7|    7|7    |-0007|+7| 7|007|     007||
        4294967295 10 010 0 ff 0XFF 0 0x00ff
        -56 65535 -9000000000 218711a00 9000000000 9000000000
           1|1   |001|1|%
        (nil)|  (nil)|0x1000|   +0xff
    "#]];
    check(lines, expected);
}

#[test]
fn floats_are_formatted() {
    let lines = r#"
        printf("%f %.0f %.0f %#.0f %+08.2f %e %.0E", 1.5, 0.5, 1.5, 2.0, -1.005, 0.0, 25.0)
        printf("%g %g %G %#g %.0g %.17g", 100000.0, 1e6, 1e-5, 1.0, 15.0, 0.1)
        printf("%a %a %A %.0a %.1a %#a %012a", 1.0, 0.0, 0.1, 1.5, 1.03125, 2.0, -3.0)
        printf("%a %.15a", 5e-324, 1.5)
        printf("%f %05F %+e %g", (double)sqrt(-1.0), (double)exp(1e9), (double)nan(""), -0.0)
    "#;
    let expected = expect![[r#"
        1.500000 0 2 2. -0001.00 0.000000e+00 2E+01
        100000 1e+06 1E-05 1.00000 2e+01 0.10000000000000001
        0x1p+0 0x0p+0 0X1.999999999999AP-4 0x2p+0 0x1.0p+0 0x1.p+1 -0x0001.8p+1
        0x0.0000000000001p-1022 0x1.800000000000000p+0
        -nan   INF +nan -0
    "#]];
    check(lines, expected);
}

#[test]
fn text_is_formatted() {
    let lines = r#"
        printf("%s|%5s|%-5s|%.2s|%3c|%s|%.5s|", "abc", "abc", "abc", "abc", 120, 0, 0)
        printf("%lc %ls", 97, "h\0\0\0i\0\0\0\0\0\0"); printf(" %d", printf("%lc", 233))
        printf("abc%n", &end); printf("%ld", end)
        printf("%d %s", snprintf(buffer, 4, "%d", 123456), buffer)
        printf("%d %s", sprintf(buffer, "%s-%s", "a", "b"), buffer)
    "#;
    let expected = expect![[r#"
        abc|  abc|abc  |ab|  x|(null)||
        a hi -1
        abc3
        6 123
        3 a-b
    "#]];
    check(lines, expected);
}

#[test]
fn huge_fields_are_only_counted() {
    let lines = r#"
        printf("%d %s", snprintf(buffer, 8, "%.100000f", 0.5), buffer)
        printf("%d %s", snprintf(buffer, 8, "%-200000000d|", 1), buffer)
        printf("%d", snprintf(0, 0, "%99999999999d", 1)); printf(" %d", errno)
    "#;
    let expected = expect![[r#"
        100002 0.50000
        200000001 1      
        -1 75
    "#]];
    check(lines, expected);
}

#[test]
fn numbers_are_parsed() {
    let lines = r#"
        printf("%ld", strtol(" -0x1fz", &end, 0)); printf(" %s", end)
        printf("%ld", strtol("0x", &end, 16)); printf(" %s", end)
        printf("%ld", strtol(" +", &end, 10)); printf("[%s]", end)
        printf("%ld", strtol("-9223372036854775809", 0, 10)); printf(" %d", errno)
        printf("%lu %ld %d", strtoul("-1", 0, 10), strtol("017", 0, 0), atoi("12ab"))
        printf("%a", (double)strtod("0x1.8p1x", &end)); printf(" %s", end)
        printf("%g", (double)strtod(".5e+", &end)); printf(" %s", end)
        printf("%g", (double)strtod("-1e99999999999", 0)); printf(" %d", errno)
        printf("%g", (double)strtod("INFinit", &end)); printf(" %s", end)
        printf("%a", (float)strtof("1.00000005960464477539062500001", 0))
    "#;
    let expected = expect![[r#"
        -31 z
        0 x
        0[ +]
        -9223372036854775808 34
        18446744073709551615 15 12
        0x1.8p+1 x
        0.5 e+
        -inf 34
        inf init
        0x1.000002p+0
    "#]];
    check(lines, expected);
}

#[test]
fn strings() {
    let lines = r#"
        printf("%s", strncat(strcat(strcpy(buffer, "a"), "bc"), "def", 2))
        memset(buffer, 120, 6); printf("%s", strncpy(buffer, "abc", 2))
        fwrite(strncpy(memset(buffer, 120, 6), "a", 3), 1, 4, stdout)
        printf("%d %d %d", strcmp("a", "c"), strncmp("ab", "ac", 1), strcasecmp("A", "a"))
        printf("%s %s %s", strchr("a.b.c", 46), strrchr("a.b.c", 46), memchr("ab", 98, 99))
        printf("%s %s %s", strstr("aaab", "aab"), strstr("a", "ab"), strpbrk("abc", "cb"))
        printf("%zu %zu %zu", strspn("aabc", "ab"), strcspn("aabc", "c"), strnlen("abc", 2))
        puts(strtok(strdup(",a,,b"), ",")); puts(strtok(0, ",")); printf("%p", strtok(0, ","))
        printf("%s %s", realloc(strndup("abc", 2), 100), strerror(34))
        printf("%d %d %d %d", isalpha(97), isspace(11), toupper(97), tolower(-2))
    "#;
    let expected = expect![[r#"
        abcde
        abxxxx
        a\x00\x00x
        -2 0 0
        .b.c .c b
        aab (null) bc
        3 3 2
        a\nb\n(nil)
        ab Numerical result out of range
        1024 8192 65 254
    "#]];
    check(lines, expected);
}

#[test]
fn streams() {
    let lines = r#"
        putchar(getchar()); ungetc(88, stdin); fputs(fgets(buffer, 64, stdin), stdout)
        puts(fgets(buffer, 3, stdin)); printf("%zu", fread(buffer, 2, 9, stdin))
        fread(buffer, 1, 64, stdin); printf("%d %d", feof(stdin), getc(stdin))
        fprintf(stdout, "%d", fgetc(stdout)); clearerr(stdout)
    "#;
    let expected = expect![[r#"
        oXne\n
        on\n4
        1 -1
        -1
    "#]];
    check(lines, expected);
}

#[test]
fn mathematics() {
    let lines = r#"
        printf("%g %g %g", (double)pow(2.0, 0.5), (float)floorf(-1.5f), (double)erf(1.0))
        printf("%g", (double)frexp(48.0, &end)); printf(" %ld %ld", end, lround(-2.5))
        log(-1.0); printf("%d", errno); log(0.0); printf(" %d", errno)
    "#;
    let expected = expect![[r#"
        1.41421 -2 0.842701
        0.75 6 -3
        33 34
    "#]];
    check(lines, expected);
}

#[test]
fn utilities() {
    let lines = r#"
        printf("%d", rand()); printf(" %d", rand()); srand(-5); printf(" %d", rand())
        qsort(memcpy(buffer, "c\0a\0d\0b", 8), 4, 2, strcmp); fwrite(buffer, 1, 7, stdout)
        printf("%s %p", bsearch("b", "a\0b\0c", 3, 2, strcmp), bsearch("x", "a", 1, 2, strcmp))
        printf("%p", calloc(4294967296, 4294967296)); printf(" %d %d", errno, abs(-3))
    "#;
    let expected = expect![[r#"
        1804289383 846930886 1469203335
        a\x00b\x00c\x00d
        b (nil)
        (nil) 12 3
    "#]];
    check(lines, expected);
}

#[test]
fn misuse_stops_the_program() {
    let lines = r#"
        strcpy(malloc(3), "abc")
        strlen(memset(buffer, 1, 64))
        atoi(memset(buffer, 49, 64))
        sprintf(buffer, "%64d", 1)
        qsort(buffer, 9, 8, strcmp)
        puts(0)
        free(buffer)
        fputs("a", buffer)
        printf("%d")
        printf("%d", 1.0)
        sqrt(4)
        printf("%5Lf", 1.0)
        fopen("a", "r")
        __assert_fail("x > 0", "a.c", 1, "f")
        abort()
    "#;
    let expected = expect![[r#"
        trap: out of bounds: write of 4 bytes at offset 0 in an object of 3 bytes
        trap: out of bounds: read of 65 bytes at offset 0 in an object of 64 bytes
        trap: out of bounds: read of 65 bytes at offset 0 in an object of 64 bytes
        trap: out of bounds: write of 1 byte at offset 64 in an object of 64 bytes
        trap: out of bounds: read of 72 bytes at offset 0 in an object of 64 bytes
        trap: read through a null pointer
        trap: free of a pointer that no allocation returned
        trap: argument 2 of `fputs` is no stream
        trap: the call of `printf` lacks argument 2
        trap: argument 2 of `printf` must be an integer or a pointer, not f64
        trap: argument 1 of `sqrt` must be f64, not i64
        trap: argument 2 of `printf` must be an integer or a pointer, not f64
        unsupported: a call of the external function `fopen`
        trap: assertion failed: x > 0
        trap: the program called `abort`
    "#]];
    check(lines, expected);
}
