/* A stack machine that adds up the lengths of Collatz sequences. */
#include <stdio.h>

enum { PUSH, LOAD, STORE, ADD, MULTIPLY, HALVE, ODD, LESS, JUMP, UNLESS, HALT };
enum { START, N, STEPS };

static long run(const int *code) {
    long stack[16], variables[3] = {1, 0, 0}, *top = stack;
    for (const int *pc = code;;) {
        switch (*pc++) {
        case PUSH: *++top = *pc++; break;
        case LOAD: *++top = variables[*pc++]; break;
        case STORE: variables[*pc++] = *top--; break;
        case ADD: top--, top[0] += top[1]; break;
        case MULTIPLY: top--, top[0] *= top[1]; break;
        case HALVE: *top /= 2; break;
        case ODD: *top &= 1; break;
        case LESS: top--, top[0] = top[0] < top[1]; break;
        case JUMP: pc = code + *pc; break;
        case UNLESS: pc = *top-- ? pc + 1 : code + *pc; break;
        case HALT: return *top;
        }
    }
}

const int program[] = {
    /*  0 */ LOAD, START, PUSH, 60000, LESS, UNLESS, 54,
    /*  7 */ LOAD, START, STORE, N,
    /* 11 */ PUSH, 1, LOAD, N, LESS, UNLESS, 45,
    /* 18 */ LOAD, N, LOAD, N, ODD, UNLESS, 33,
    /* 25 */ PUSH, 3, MULTIPLY, PUSH, 1, ADD, JUMP, 34,
    /* 33 */ HALVE,
    /* 34 */ STORE, N, LOAD, STEPS, PUSH, 1, ADD, STORE, STEPS, JUMP, 11,
    /* 45 */ LOAD, START, PUSH, 1, ADD, STORE, START, JUMP, 0,
    /* 54 */ LOAD, STEPS, HALT,
};

int main(void) { printf("%ld\n", run(program)); }
