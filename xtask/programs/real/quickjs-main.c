/* Runs the JavaScript file that is named, and prints the value of its last statement. */
#include "input.h"
#include "quickjs.h"

int main(int argc, char **argv) {
    size_t size;
    char *text = read_input(argc, argv, &size);
    JSContext *context = JS_NewContext(JS_NewRuntime());
    JSValue result = JS_Eval(context, text, size, argv[1], JS_EVAL_TYPE_GLOBAL);
    int has_failed = JS_IsException(result);
    puts(JS_ToCString(context, has_failed ? JS_GetException(context) : result));
    return has_failed;
}
