//! The language of the guide.

#[expect(dead_code, reason = "its `main` reads standard input")]
#[path = "../../examples/own_language.rs"]
mod example;

use altitude_jit::Level;
use expect_test::{Expect, expect};

#[track_caller]
fn check(input: &str, expected: Expect) {
    let [plain, optimized] = [Level::O0, Level::O2].map(|level| {
        let mut answers = String::new();
        let lines = input.lines().map(|line| line.trim().to_owned());
        example::repl(level, lines, |answer| answers += &(answer + "\n"));
        answers
    });
    assert_eq!(plain, optimized);
    expected.assert_eq(&plain);
}

#[test]
fn the_guides_session_is_current_and_its_program_is_short() {
    let guide = include_str!("../../../../docs/guide/own-language.md");
    let session = guide.split("```lisp\n").nth(1).unwrap().split("```").next().unwrap();
    let mut answers = Vec::new();
    let inputs = session.lines().filter(|line| !line.starts_with("; "));
    example::repl(Level::O2, inputs.map(String::from), |answer| answers.push(answer));
    assert_eq!(answers, Vec::from_iter(session.lines().filter_map(|line| line.strip_prefix("; "))));
    assert!(include_str!("../../examples/own_language.rs").lines().count() < 350);
}

#[test]
fn closures_and_patterns() {
    check(
        "(def map (f xs) (match xs (Nil Nil) ((Cons x rest) (Cons (f x) (map f rest)))))
         (def sum (xs) (match xs (Nil 0) ((Cons 0 _) -1) ((Cons x rest) (+ x (sum rest)))))
         (def scale (k) (fn (x) (* k x)))
         (sum (map (scale 3) (Cons 1 (Cons 2 Nil))))
         (sum (Cons 0 Nil)) ((((fn (a) (fn (b) (fn (c) (- a (/ b c))))) 9) 8) 2) (Pair 1 2)",
        expect![[r#"
            9
            -1
            5
            object
        "#]],
    );
}

/// Either would need gigabytes of stack without tail calls.
#[test]
fn mutual_recursion_and_continuations_run_in_constant_stack() {
    check(
        "(def even (n) (if n (odd (- n 1)) 1)) (def odd (n) (if n (even (- n 1)) 0))
         (even 100000001)
         (def count (n next done) (if n (next (- n 1) next done 1 2 3 4 5 6) (done n)))
         (count 50000000 (fn (n next done a b c d e f) (count n next done)) (fn (n) (+ n 7)))",
        expect![[r#"
            0
            7
        "#]],
    );
}

#[test]
fn mistakes_and_traps_are_located_and_the_session_goes_on() {
    check(
        "(def fact (n) (if n (* n (fact (- n 1))) 1))
         (fact 21)
         (def deep (n) (+ 1 (deep n))) (deep 0)
         (/ 1 0)
         (+ 1 Nil)
         (1 2)
         (match 1 (2 3))
         (fob 1)
         (def fact (a b) a)
         (def twice (a) a) (def twice (a b) b)
         )
         (fact 20)
         (+ 1",
        expect![[r#"
            input 1:1:21: integer overflow
            input 3:1:6: stack overflow
            input 4:1:1: division by zero
            input 5:1:6: this is no integer
            input 6:1:1: this is no function of so many arguments
            input 7:1:1: no arm matches
            input 8:1:2: this means nothing here
            input 9:1:6: `fact` has been defined as a function with other parameters or another result
            input 10:1:36: this means nothing here
            input 11:1:1: nothing is open
            2432902008176640000
            input 13:1:1: this is never closed
        "#]],
    );
}
