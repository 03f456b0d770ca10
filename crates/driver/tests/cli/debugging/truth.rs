//! Optimized code shows only what is true. Unoptimized code is the oracle: gdb runs both an instruction
//! at a time, and all that it shows of an optimized frame, it must have shown at once, and at that
//! line, of an unoptimized one.

use std::collections::{BTreeMap, BTreeSet};

use super::Debuggee;

const PASSES: &str = include_str!("passes.c");

/// Prints the stack and the global at each instruction, until `main` returns.
const WALK: &str = r"
set print frame-arguments all
set print address off
set print repeats unlimited
set print frame-info location
break *main
run
set $top = $sp
while $sp <= $top
  echo @stop\n
  backtrace full
  echo @counter =
  output counter
  echo \n@step\n
  stepi
end
";

/// A function and a line of it.
type Place = (String, usize);

#[derive(Debug)]
struct Frame {
    place: Place,
    /// The variables that are shown, with their values.
    shown: BTreeSet<(String, String)>,
    optimized_out: BTreeSet<String>,
}

impl Frame {
    /// Reads `#1  outer (given={first = 3, second = 4}, result=) at passes.c:86`.
    fn parse(header: &str) -> Self {
        let (call, line) = header.rsplit_once(") at passes.c:").expect(header);
        let (number_and_name, args) = call.split_once(" (").unwrap();
        let name = number_and_name.split_whitespace().last().unwrap();
        let (shown, optimized_out) = Default::default();
        let mut frame = Self { place: (name.into(), line.parse().unwrap()), shown, optimized_out };
        let mut depth = 0;
        let ends_argument = |character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            character == ',' && depth == 0
        };
        args.split(ends_argument).for_each(|arg| frame.add(arg));
        frame
    }

    /// Reads `name = value`.
    fn add(&mut self, equation: &str) {
        let Some((name, value)) = equation.split_once('=') else { return };
        let (name, value) = (name.trim(), value.trim());
        // The scalars of an aggregate count one by one, since some may be optimized out.
        for (position, scalar) in value.split(',').enumerate() {
            if scalar.contains("<optimized out>") {
                self.optimized_out.insert(name.into());
            } else {
                self.shown.insert((name.into(), format!("{position}: {scalar}")));
            }
        }
    }

    /// Forgets the variables that may hold anything, since the line that declares them has not run.
    fn forget_uninitialized(&mut self) {
        let code = PASSES.lines().take(self.place.1 - 1).skip_while(|line| !line.starts_with('#'));
        let words =
            BTreeSet::from_iter(code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric())));
        self.shown.retain(|(name, _)| words.contains(name.as_str()));
        self.optimized_out.retain(|name| words.contains(name.as_str()));
    }
}

/// The stack at each instruction, innermost frame first.
fn walk(flags: &str) -> Vec<Vec<Frame>> {
    let log = Debuggee::build("passes.c", PASSES, flags).gdb(WALK);
    let stack = |stop: &str| {
        let mut frames = Vec::<Frame>::new();
        for line in stop.lines().take_while(|&line| line != "@step") {
            match (line.strip_prefix('@'), frames.last_mut()) {
                _ if line.starts_with('#') => frames.push(Frame::parse(line)),
                (Some(global), _) => frames[0].add(global),
                (None, Some(frame)) => frame.add(line),
                (None, None) => {}
            }
        }
        frames
    };
    log.split("@stop\n").skip(1).map(stack).collect()
}

fn places(stack: &[Frame]) -> Vec<&Place> {
    stack.iter().map(|frame| &frame.place).collect()
}

#[test]
fn optimized_code_shows_true_values_or_none() {
    let oracle = walk("-O0");
    let stacks = BTreeSet::from_iter(oracle.iter().map(|stack| places(stack)));
    let mut states = BTreeMap::<_, BTreeSet<_>>::new();
    for (stack, previous) in oracle.iter().zip([&oracle[0]].into_iter().chain(&oracle)) {
        // Only the innermost frame has been asked for the global.
        let global = stack[0].shown.iter().filter(|(name, _)| name == "counter");
        for frame in stack {
            assert_eq!(frame.optimized_out, BTreeSet::new(), "at {:?}", frame.place);
            let state = BTreeSet::from_iter(frame.shown.iter().chain(global.clone()));
            // The jump at the end of a line runs when the line has had its effect.
            if std::ptr::eq(frame, &stack[0]) && previous[0].place.0 == frame.place.0 {
                states.entry(&previous[0].place).or_default().insert(state.clone());
            }
            states.entry(&frame.place).or_default().insert(state);
        }
    }

    // A sibling call takes its caller off the stack, so the oracle would have no such stack.
    let frameless = "-O2 -fno-optimize-sibling-calls";
    for flags in ["-O1", frameless, "-O2 -march=x86-64-v2 -fno-omit-frame-pointer"] {
        let (mut shown, mut hidden) = (0, 0);
        for mut stack in walk(flags) {
            stack.iter_mut().for_each(Frame::forget_uninitialized);
            assert!(stacks.contains(&places(&stack)), "{flags}: no such stack: {stack:#?}");
            for frame in &stack {
                let agrees =
                    |state: &BTreeSet<_>| frame.shown.iter().all(|fact| state.contains(fact));
                assert!(states[&frame.place].iter().any(agrees), "{flags}: untrue: {frame:#?}");
            }
            shown += stack[0].shown.len();
            hidden += stack[0].optimized_out.len();
        }
        assert!(shown > hidden, "{flags}: only {shown} values are shown, and {hidden} are not");
    }
}
