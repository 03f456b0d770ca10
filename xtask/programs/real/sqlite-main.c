/* Runs the SQL script that is named on a temporary database, and prints every row. A statement
   that fails as it runs prints its error; one that does not compile ends the run. */
#include <stdio.h>
#include <stdlib.h>

#include "sqlite3.h"

static char *read_all(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    fseek(file, 0, SEEK_END);
    long size = ftell(file);
    rewind(file);
    char *text = calloc(size + 1, 1);
    if (text) text[fread(text, 1, size, file)] = 0;
    fclose(file);
    return text;
}

static void print_rows(sqlite3 *database, sqlite3_stmt *statement) {
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            const char *text = (const char *)sqlite3_column_text(statement, i);
            printf("%s%s", i ? "|" : "", text ? text : "NULL");
        }
        putchar('\n');
    }
    if (status != SQLITE_DONE) printf("error: %s\n", sqlite3_errmsg(database));
}

int main(int argc, char **argv) {
    char *script = argc == 2 ? read_all(argv[1]) : NULL;
    if (!script) {
        fputs("usage: sqlite SCRIPT\n", stderr);
        return 2;
    }
    /* With no name, the pages that do not fit in the cache go to a file that is deleted on closing. */
    sqlite3 *database;
    int status = sqlite3_open("", &database);
    for (const char *rest = script; status == SQLITE_OK && *rest;) {
        sqlite3_stmt *statement;
        status = sqlite3_prepare_v2(database, rest, -1, &statement, &rest);
        if (statement) print_rows(database, statement);
        sqlite3_finalize(statement);
    }
    if (status != SQLITE_OK) fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    sqlite3_close(database);
    free(script);
    return status != SQLITE_OK;
}
