/* Runs the Lua script that is named, with the further arguments as its `...`. */
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

static int with_traceback(lua_State *lua) {
    luaL_traceback(lua, lua, lua_tostring(lua, 1), 1);
    return 1;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: lua SCRIPT [ARGUMENT...]\n", stderr);
        return 2;
    }
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_pushcfunction(lua, with_traceback);
    int status = luaL_loadfile(lua, argv[1]);
    if (status == LUA_OK) {
        for (int i = 2; i < argc; i++) lua_pushstring(lua, argv[i]);
        status = lua_pcall(lua, argc - 2, 0, 1);
    }
    if (status != LUA_OK) fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return status != LUA_OK;
}
