/* Insertions into a height-balanced search tree, and lookups. */
#include <stdio.h>
#include <stdlib.h>

typedef struct Node {
    struct Node *child[2];
    unsigned key;
    int height;
} Node;

static int height(const Node *node) { return node ? node->height : 0; }

static Node *measure(Node *node) {
    int left = height(node->child[0]), right = height(node->child[1]);
    node->height = 1 + (left > right ? left : right);
    return node;
}

static Node *lift(Node *node, int side) {
    Node *top = node->child[side];
    node->child[side] = top->child[!side];
    top->child[!side] = measure(node);
    return measure(top);
}

static Node *insert(Node *node, unsigned key) {
    if (!node) {
        node = calloc(1, sizeof *node);
        node->key = key;
        return measure(node);
    }
    if (key == node->key) return node;
    int side = key > node->key;
    Node *grown = node->child[side] = insert(node->child[side], key);
    if (height(grown) - height(node->child[!side]) < 2) return measure(node);
    if (height(grown->child[!side]) > height(grown->child[side]))
        node->child[side] = lift(grown, !side);
    return lift(node, side);
}

static int contains(const Node *node, unsigned key) {
    return node && (node->key == key || contains(node->child[key > node->key], key));
}

int main(void) {
    Node *root = NULL;
    unsigned seed = 13;
    long found = 0;
    for (int i = 0; i < 1500000; i++) {
        found += contains(root, (seed = seed * 1664525 + 1013904223) >> 17);
        root = insert(root, (seed = seed * 1664525 + 1013904223) >> 18 << 1);
    }
    printf("%ld %d\n", found, height(root));
}
