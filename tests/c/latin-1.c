/* This file is in Latin-1: déjà vu. */
#include "check.h"

int main(void) {
    const unsigned char word[] = "Grüße"; // ©
    CHECK(sizeof word == 6 && word[2] == 0xfc && word[3] == 0xdf);
    CHECK('é' == -23);
}
