//! `altitude explore`: what goes into the page. `tests/browser` tests what a reader makes of it.

use altitude_base::Sources;
use altitude_driver::{
    Compilation, Explorer, Language, Level, Program, ReadOptions, Registry, Stage, View,
};
use base64::Engine;
use expect_test::expect;
use serde_json::{Value, json};

use crate::{altitude, check, folder_with, outcome, transcript};

const TOUR: &str = include_str!("../../../../examples/tour.src");

struct Page {
    index: Value,
    functions: Vec<Value>,
}

impl Page {
    /// That which `altitude explore ARGUMENTS` writes of `program`.
    fn of(arguments: &str, program: &str) -> Self {
        let html = outcome(&format!("explore {arguments}"), program);
        let contents = |start| html.split(start).skip(1).map(|it| it.split("</script>").next());
        let index = contents(r#"id="index">"#).flatten().next().expect(&html);
        let unpack = |text| {
            let packed = base64::engine::general_purpose::STANDARD.decode(text).unwrap();
            let json = miniz_oxide::inflate::decompress_to_vec_zlib(&packed).unwrap();
            serde_json::from_slice(&json).unwrap()
        };
        let functions = contents(r#"class="function">"#).flatten().map(unpack).collect();
        Self { index: serde_json::from_str(index).unwrap(), functions }
    }

    fn names(&self, of: &str) -> Vec<&str> {
        items(&self.index[of]).map(|item| item["name"].as_str().unwrap()).collect()
    }

    fn function(&self, name: &str) -> &Value {
        &self.functions[self.names("functions").iter().position(|&it| it == name).unwrap()]
    }

    /// Each row of a view, with its block and the source that it is tied to.
    fn ties(&self, function: &str, view: &str) -> String {
        let (function, source) = (self.function(function), &self.index["files"][0]["text"]);
        let listing = &function["views"][view];
        let row = |(at, text): (usize, &Value)| {
            let span = listing["spans"][at].as_u64().map(|it| &function["spans"][it as usize]);
            let quote = span.map(|span| {
                let [start, length] = [0, 1].map(|part| span[part].as_u64().unwrap() as usize);
                format!("  <- {}", &source.as_str().unwrap()[start..start + length])
            });
            let block = listing["blocks"][at].as_u64().map_or("-".into(), |it| it.to_string());
            let row = format!("{block} {}{}", text.as_str().unwrap(), quote.unwrap_or_default());
            row.trim_end().to_owned() + "\n"
        };
        items(&listing["texts"]).enumerate().map(row).collect()
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

#[test]
fn a_pane_has_the_text_of_its_view() {
    let page = Page::of("tour.src -w -O2", TOUR);
    let views = View::all().map(View::name).filter(|name| !["none", "wasm"].contains(name));
    for name in views {
        assert!(page.names("views").contains(&name), "{name}");
        let listing = &page.function("squares")["views"][name];
        // A view that aims at a target of its own would run other passes.
        let passes = page.names("steps").into_iter();
        let passes =
            passes.filter(|&it| Registry::new().passes().iter().any(|pass| pass.name() == it));
        let passes = passes.collect::<Vec<_>>().join(",");
        let line =
            format!("pipeline tour.src -w --passes {passes} --emit {name} --function squares");
        let printed = outcome(&line, TOUR);
        match listing["excuse"].as_str() {
            Some(excuse) => assert!(printed.starts_with(excuse), "{excuse}"),
            None => {
                let rows = items(&listing["texts"]).map(|row| row.as_str().unwrap().trim_end());
                assert_eq!(rows.collect::<Vec<_>>(), printed.lines().collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn rows_are_tied_to_their_source_and_their_blocks() {
    let program =
        "int f(int a[9], int n) { for (int i = 1; i < n; i++) a[i] = a[i - 1]; return n; }";
    let page = Page::of("f.c", program);
    let all = ["ast", "dag", "ddg", "tac", "opt"].map(|view| page.ties("f", view));
    expect![[r#"
        - function f(a: int*, n: int) -> int  <- f
        -   block  <- for (int i = 1; i < n; i++) a[i] = a[i - 1];
        -     declare i: int  <- i = 1
        -       1 : int  <- 1
        -     while  <- for (int i = 1; i < n; i++) a[i] = a[i - 1];
        -       < : bool  <- i < n
        -         i : int  <- i
        -         n : int  <- n
        -       do: = : int  <- a[i] = a[i - 1]
        -         [] : int  <- a[i]
        -           a : int*  <- a
        -           i : int  <- i
        -         [] : int  <- a[i - 1]
        -           a : int*  <- a
        -           - : int  <- i - 1
        -             i : int  <- i
        -             1 : int  <- 1
        -       step: = postfix : int  <- i++
        -         i : int  <- i
        -         + : int  <- i++
        -           previous value : int  <- i
        -           1 : int  <- i++
        -   return  <- return n;
        -     n : int  <- n

        - block 1 of f, line 1
        -   n1  1                 [i]  <- 1
        -   code:
        -     i = 1
        -   tree: 1 node; dag: 1 node, 0 edges
        -
        - block 2 of f, line 1
        -   n1  i₀  <- i
        -   n2  n₀  <- n
        -   n3  < n1 n2  <- i < n
        -   code:
        -     t1 = i < n
        -     branch on t1
        -   tree: 3 nodes; dag: 3 nodes, 2 edges
        -
        - block 3 of f, line 1
        -   n1  a₀  <- a
        -   n2  i₀  <- i
        -   n3  1  <- 1
        -   n4  - n2 n3  <- i - 1
        -   n5  [] n1 n4  <- a[i - 1]
        -   n6  []= n1 n2 n5  <- a[i]
        -   code:
        -     t1 = i - 1
        -     t2 = a[t1]
        -     a[i] = t2
        -   tree: 9 nodes; dag: 6 nodes, 7 edges
        -
        - block 4 of f, line 1
        -   n1  i₀  <- i
        -   n2  1  <- i++
        -   n3  + n1 n2           [i]  <- i++
        -   code:
        -     i = i + 1
        -   tree: 5 nodes; dag: 3 nodes, 2 edges
        -
        - block 5 of f, line 1
        -   n1  n₀  <- n
        -   code:
        -     return n
        -   tree: 1 node; dag: 1 node, 0 edges

        - function f
        -     statement  line  text
        -     S1         1     a[i] = a[i - 1]  <- a[i] = a[i - 1];
        -
        -     from              to                    dependence
        -     S1 a[i] (line 1)  S1 a[i - 1] (line 1)  RAW on a, distance (1), direction (<), carried by i  <- a[i - 1]
        -
        -     loop  line  verdict
        -     i     1     serial: RAW from a[i] (line 1) to a[i - 1] (line 1), direction (<); (1) writes a[1], (2) reads it  <- for (int i = 1; i < n; i++) a[i] = a[i - 1];

        - function f(a: ptr, n: i32) -> i32 {  <- f
        -     var i, t1, t2, t3: i32
        0     i = 1  <- i = 1
        1 L1:
        1     if i < n goto L2  <- i < n
        1     goto L3  <- i < n
        2 L2:
        2     t1 = i - 1 nowrap  <- i - 1
        2     t2 = a[t1 * 4]  <- a[i - 1]
        2     a[i * 4] = t2  <- a[i] = a[i - 1]
        2     t3 = i + 1 nowrap  <- i++
        2     i = t3  <- i++
        2     goto L1  <- i < n
        3 L3:
        3     return n  <- return n;
        - }

        - function f(a: ptr, n: i32) -> i32 {  # 4 blocks, 4 edges  <- f
        0 B0:  # entry
        0     goto B1  <- i = 1
        1 B1:  # from B0, B2
        1     i.0: i32 = phi(B0: 1, B2: i.1)  <- i < n
        1     if i.0 < n goto B2 else B3  <- i < n
        2 B2:  # from B1
        2     t1: i32 = i.0 + -1 nowrap  <- i - 1
        2     t2: i32 = a[t1 * 4]  <- a[i - 1]
        2     a[i.0 * 4] = t2  <- a[i] = a[i - 1]
        2     i.1: i32 = i.0 + 1 nowrap  <- i++
        2     goto B1  <- i < n
        3 B3:  # from B1
        3     return n  <- return n;
        - }
    "#]].assert_eq(&all.join("\n"));
}

#[cfg(feature = "llvm")]
#[test]
fn llvm_is_tied_to_the_source_too() {
    let program = "int g(int *); int f(int x) { return x ? g(&x) : x << x; }";
    expect![[r#"
        - define i32 @f(i32 %x) #0 {
        - B0:
        -   %x.1 = alloca [4 x i8], align 4
        -   store i32 %x, ptr %x.1, align 1  <- x
        -   %t.3 = icmp ne i32 %x, 0  <- x
        -   br i1 %t.3, label %B1, label %B2  <- x
        - B1:
        -   %t = call i32 @g(ptr %x.1)  <- g(&x)
        -   br label %B3  <- x ? g(&x) : x << x
        - B2:
        -   %t.4 = and i32 %x, 31  <- x << x
        -   %t.1 = shl i32 %x, %t.4  <- x << x
        -   br label %B3  <- x ? g(&x) : x << x
        - B3:
        -   %t.2 = phi i32 [ %t, %B1 ], [ %t.1, %B2 ]  <- return x ? g(&x) : x << x;
        -   ret i32 %t.2  <- return x ? g(&x) : x << x;
        - }
    "#]]
    .assert_eq(&Page::of("f.c", program).ties("f", "llvm"));
}

#[test]
fn a_program_has_the_views_from_its_own_altitude_down() {
    let bril = "@main {\n  x: int = const 1;\n  print x;\n}\n";
    let lir = outcome("pipeline tour.src -w --emit tac", TOUR);
    let ssa = outcome("pipeline tour.src -w --emit ssa", TOUR);
    for (file, program, first) in
        [("a.bril", bril, "tac"), ("a.lir", &lir, "tac"), ("a.ssa", &ssa, "dom")]
    {
        let page = Page::of(file, program);
        assert_eq!((page.names("views")[0], page.names("steps")[0]), (first, "read"));
        assert_eq!(page.index["files"][0]["text"], program);
        assert!(page.index["functions"][0]["extent"].is_array(), "{file}");
    }
}

#[test]
fn a_remark_belongs_to_the_very_step_that_made_it() {
    let program = "static int one(void) { return 1; } int (*const p)(void) = one;
        int main(void) { int (*q)(void) = one, (**r)(void) = &q; return (*r)(); }";
    let page = Page::of("a.c --passes inline,sroa,sroa,inline", program);
    assert_eq!(page.names("steps")[3..7], ["inline", "sroa", "sroa", "inline"]);
    let inlined = items(&page.index["remarks"]).find(|remark| remark["text"] == "inlined `one`");
    assert_eq!(inlined.unwrap()["step"], 6);
}

#[test]
fn a_function_that_is_removed_keeps_its_history() {
    let program = "static int one(void) { return 1; } int main(void) { return one(); }";
    let page = Page::of("a.c --passes inline,dead-symbols", program);
    let one = page.function("one");
    let last = items(&one["history"]).last().unwrap();
    assert_eq!(
        last["listing"]["excuse"],
        "`dead-symbols` removed this function: its calls have been inlined, or optimized away, in"
    );
    assert!(one["views"]["ssa"].is_object() && one["views"]["opt"].is_null());
}

#[test]
fn blocks_are_counted_only_after_two_dashes() {
    let counts = |arguments| {
        let page = Page::of(arguments, TOUR);
        ["cfg", "opt"].map(|view| page.function("squares")["views"][view]["counts"].clone())
    };
    assert_eq!(counts("tour.src"), [Value::Null, Value::Null]);
    assert_eq!(counts("tour.src -- 10 3"), [json!([1, 11, 10, 1]), json!([1, 11, 10, 1])]);
    assert_eq!(counts("tour.src -- -1 3")[0], json!([1, 1, 0, 1]));

    let page = Page::of("a.c --", "void never(void) {} int main(void) { return 3; }");
    assert_eq!(page.function("never")["views"]["cfg"]["counts"], json!([]));
    assert_eq!(
        page.index["run"]["summary"],
        "Run with no arguments: 0 bytes of output, exit status 3"
    );
}

#[test]
fn each_step_tells_how_many_instructions_run_after_it() {
    let page = Page::of("tour.src -w --passes dce -- 10 3", TOUR);
    let executed =
        &items(&page.index["steps"]).find(|it| it["name"] == "destruct").unwrap()["executed"];
    let run = outcome("run tour.src -w --at lir --passes dce --count -- 10 3", TOUR);
    assert_eq!(run, format!("645\n{executed} instructions\n"));
}

#[test]
fn a_run_that_is_cut_short_still_gives_a_page() {
    let folder = folder_with("loop.src", "while (true) {}");
    let output = altitude(folder.path(), "explore loop.src -o page.html --fuel 100 --");
    expect![[r#"
        warning: the counts end where the run did: trap: out of fuel after 100 steps
           ╭─[ loop.src:1:8 ]
           │
         1 │ while (true) {}
           │        ──┬─
           │          ╰─── here
        ───╯
    "#]]
    .assert_eq(&transcript(&output));
    assert!(folder.path().join("page.html").exists());
}

#[test]
fn a_failure_leaves_the_old_page() {
    let folder = folder_with("tour.src", TOUR);
    std::fs::write(folder.path().join("page.html"), "old").unwrap();
    let failures = ["-- 1", "--function square", "--passes dec"].map(|flags| {
        transcript(&altitude(folder.path(), &format!("explore tour.src -w -o page.html {flags}")))
    });
    expect![[r#"
        error: the program takes 2 arguments (n, k), but got 1
        [exit 2]
        error: there is no function `square`; did you mean `squares`?
        [exit 2]
        error: there is no pass `dec`; did you mean `dce`?
        [exit 2]
    "#]]
    .assert_eq(&failures.concat());
    assert_eq!(std::fs::read_to_string(folder.path().join("page.html")).unwrap(), "old");
    check(
        "explore a.c --",
        "int f(void) { return 0; }",
        expect![[r#"
        error: nothing to run: the program has no `main`, and no other entry
        [exit 1]
    "#]],
    );
}

#[test]
fn program_text_cannot_end_its_element() {
    let program = r#"print("</script><!--")"#;
    assert_eq!(Page::of("a.src --", program).index["files"][0]["text"], program);
    let [hostile, tame] = [program, "print(1)"].map(|text| outcome("explore a.src --", text));
    assert_eq!(hostile.matches('<').count(), tame.matches('<').count());
}

#[test]
fn one_function_can_be_chosen_and_threads_change_nothing() {
    let program = include_str!("../../../../examples/matmul.src");
    let page = Page::of("a.src --function multiply", program);
    assert_eq!((page.names("functions"), page.functions.len()), (vec!["multiply"], 1));
    assert!(outcome("explore a.src -O2 -j1", program) == outcome("explore a.src -O2 -j3", program));
}

#[test]
fn what_is_too_large_suggests_one_function() {
    let beside_another = |body| format!("function f() {{\n{body}}}\nfunction g() {{\nreturn\n}}\n");
    check(
        "explore a.lir",
        beside_another("return\n".repeat(100_000)),
        expect![[r#"
        error: the program is too large for one page: it has more than 200000 lines of code after `read`; choose one `--function`
        [exit 2]
    "#]],
    );
    let wordy = beside_another(format!("print(\"{}\")\nreturn\n", "word ".repeat(110_000)));
    let warning = outcome("explore a.lir -O0 -o page.html", &wordy);
    assert!(warning.contains("did not fit") && warning.contains("`--function NAME`"), "{warning}");
    assert_eq!(outcome("explore a.lir -O0 -o page.html --function f", &wordy), "");
}

#[test]
fn a_compilation_that_has_begun_is_refused() {
    let (mut sources, options) = (Sources::new(), ReadOptions::new());
    let program = Program::read(&mut sources, "a.src", TOUR.into(), Language::Src, &options);
    let mut compilation = Compilation::new(program.unwrap(), Registry::new().preset(Level::O1));
    compilation.advance(Stage::Tac).unwrap();
    let refusal = Explorer::new("a.src").explore(&mut compilation, &sources).unwrap_err();
    assert_eq!(refusal.status(), 2);
}

#[test]
#[cfg(feature = "native")]
fn the_steps_inside_inline_and_those_to_machine_code_are_shown() {
    let page = Page::of("a.src --passes inline", "function f(x): return x / 2\nprint(f(8))");
    expect!["read lower construct inline inline/clean-cfg inline/sroa inline/gvn inline/forward-loads inline/dce inline/clean-cfg expand native destruct structure"].assert_eq(&page.names("steps").join(" "));
    assert_eq!(page.names("functions"), ["f", "top"]);
    let native = page.names("steps").iter().position(|&name| name == "native").unwrap();
    assert!(items(&page.function("f")["history"]).any(|entry| entry["step"] == native));
}

#[cfg(feature = "native")]
#[test]
fn a_view_of_a_function_that_has_been_inlined_says_where_it_went() {
    let program = "static int twice(int x) { return x + x; } int f(int x) { return twice(x); }";
    check(
        "pipeline a.c -O2 --emit asm --function twice",
        program,
        expect![[r#"
        # `twice` has been removed: its calls have been inlined, or optimized away, in `f`
    "#]],
    );
}
