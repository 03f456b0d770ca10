//! Random graphs with many live values, several results and effects, over an instruction set of
//! their own. Their code must do what evaluating them directly does.

use altitude_base::{Id, Type};
use altitude_stack::{Builder, Code, Effect, Instruction, Operation, Target, Value, schedule};
use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
enum Toy {
    /// Results that depend on the operands in their order, and unless it is pure on the state.
    Mix {
        operands: usize,
        results: usize,
        effect: Effect,
    },
    /// A difference, and whether its operands have changed places.
    Subtract(bool),
    IsOdd,
    Halve,
}

impl Operation for Toy {
    fn results(&self, _: &[Type]) -> Option<Vec<Type>> {
        Some(match *self {
            Self::Mix { results, .. } => vec![Type::I64; results],
            Self::Subtract(_) | Self::Halve => vec![Type::I64],
            Self::IsOdd => vec![Type::Bool],
        })
    }

    fn effect(&self) -> Effect {
        if let Self::Mix { effect, .. } = *self { effect } else { Effect::Pure }
    }

    fn swapped(&self) -> Option<Self> {
        if let Self::Subtract(swapped) = *self { Some(Self::Subtract(!swapped)) } else { None }
    }
}

impl Toy {
    fn arity(self) -> usize {
        match self {
            Self::Mix { operands, .. } => operands,
            Self::Subtract(_) => 2,
            Self::IsOdd | Self::Halve => 1,
        }
    }

    fn run(self, operands: &[u64], state: &mut u64) -> Vec<u64> {
        let mix = |hash: u64, word: &u64| Rng::with_seed(hash ^ word).u64(..);
        match self {
            Self::Mix { results, effect, .. } => {
                let hash =
                    operands.iter().fold(if effect == Effect::Pure { 0 } else { *state }, mix);
                if effect == Effect::Required {
                    *state = mix(hash, &1);
                }
                (0..results as u64).map(|port| mix(hash, &port)).collect()
            }
            Self::Subtract(false) => vec![operands[0].wrapping_sub(operands[1])],
            Self::Subtract(true) => vec![operands[1].wrapping_sub(operands[0])],
            Self::IsOdd => vec![operands[0] & 1],
            Self::Halve => vec![operands[0] / 2],
        }
    }
}

/// How many values an arm or a loop hands on. Often, most are not needed.
const PORTS: usize = 5;

/// Statements, and then its results. An operand is how far back it is among the values in scope.
struct Block(Vec<Statement>, [usize; PORTS]);

enum Statement {
    Constant(i64),
    Apply(Toy, Vec<usize>),
    If(usize, [Block; 2]),
    /// The first value is halved in each round, and the loop goes on while it was odd.
    Loop([usize; PORTS], Block),
}

fn block(random: &mut Rng, depth: u32) -> Block {
    fn operand(random: &mut Rng) -> usize {
        let reach = [1, 3, 8, 100][random.usize(..4)];
        random.usize(..reach)
    }
    let statement = |random: &mut Rng| {
        let toy = match random.u8(..if depth == 0 { 9 } else { 12 }) {
            0 => return Statement::Constant(random.i64(0..9)),
            1..4 => Toy::Subtract(false),
            4..9 => Toy::Mix {
                operands: [0, 1, 2, 2, 3, 20][random.usize(..6)],
                results: [0, 1, 1, 1, 2, 3, 18][random.usize(..7)],
                effect: [Effect::Pure, Effect::Ordered, Effect::Required][random.usize(..3)],
            },
            9..11 => {
                return Statement::If(operand(random), [(); 2].map(|()| block(random, depth - 1)));
            }
            _ => {
                return Statement::Loop(
                    [(); PORTS].map(|()| operand(random)),
                    block(random, depth - 1),
                );
            }
        };
        Statement::Apply(toy, (0..toy.arity()).map(|_| operand(random)).collect())
    };
    let statements =
        (0..random.usize(..4 * depth as usize + 4)).map(|_| statement(random)).collect();
    Block(statements, [(); PORTS].map(|()| operand(random)))
}

fn pick<T: Copy>(scope: &[T], back: usize) -> T {
    scope[scope.len() - 1 - back % scope.len()]
}

fn evaluate(block: &Block, mut scope: Vec<u64>, state: &mut u64) -> [u64; PORTS] {
    for statement in &block.0 {
        let results = match statement {
            Statement::Constant(number) => vec![*number as u64],
            Statement::Apply(toy, operands) => {
                toy.run(&Vec::from_iter(operands.iter().map(|&back| pick(&scope, back))), state)
            }
            Statement::If(test, arms) => {
                evaluate(&arms[1 - pick(&scope, *test) as usize % 2], scope.clone(), state).into()
            }
            Statement::Loop(initial, body) => {
                let mut current = initial.map(|back| pick(&scope, back));
                loop {
                    let counter = current[0];
                    current = evaluate(body, [&scope[..], &current].concat(), state);
                    current[0] = counter / 2;
                    if counter % 2 == 0 {
                        break current.into();
                    }
                }
            }
        };
        scope.extend(results);
    }
    block.1.map(|back| pick(&scope, back))
}

fn build(block: &Block, mut scope: Vec<Value>, builder: &mut Builder<Toy>) -> [Value; PORTS] {
    for statement in &block.0 {
        let results = match statement {
            Statement::Constant(number) => vec![builder.constant(*number)],
            Statement::Apply(toy, operands) => builder
                .apply_many(*toy, &Vec::from_iter(operands.iter().map(|&back| pick(&scope, back)))),
            Statement::If(test, [then, otherwise]) => {
                let [test] = builder.apply(Toy::IsOdd, &[pick(&scope, *test)]);
                let then = |builder: &mut _| build(then, scope.clone(), builder);
                builder
                    .if_else(test, then, |builder| build(otherwise, scope.clone(), builder))
                    .into()
            }
            Statement::Loop(initial, body) => {
                let round = |builder: &mut Builder<Toy>, current: [Value; PORTS]| {
                    let mut next = build(body, [&scope[..], &current].concat(), builder);
                    let [again] = builder.apply(Toy::IsOdd, &current[..1]);
                    [next[0]] = builder.apply(Toy::Halve, &current[..1]);
                    (next, again)
                };
                builder.do_while(initial.map(|back| pick(&scope, back)), round).into()
            }
        };
        scope.extend(results);
    }
    block.1.map(|back| pick(&scope, back))
}

/// What `code` leaves on the stack of a machine with `reach`, or without one.
fn execute(code: &Code<Toy>, reach: Option<u32>, args: &[u64], state: &mut u64) -> Vec<u64> {
    let (mut stack, mut locals) = (args.to_vec(), vec![None; code.locals().len()]);
    if reach.is_none() {
        locals.fill(Some(0));
        stack.drain(..).enumerate().for_each(|(local, arg)| locals[local] = Some(arg));
    }
    let instructions = code.instructions();
    let (mut position, mut loops) = (0, Vec::new());
    while let Some(instruction) = instructions.get(position) {
        let top = stack.len().wrapping_sub(1);
        let within_reach = |depth: u32| {
            assert!(Some(depth) < reach, "{instruction:?}");
            top - depth as usize
        };
        match *instruction {
            Instruction::Push(constant) => stack.push(constant.scalar().map_or(0, |it| it.word())),
            Instruction::Apply(toy) => {
                let operands = stack.split_off(stack.len() - toy.arity());
                stack.extend(toy.run(&operands, state));
            }
            Instruction::Copy(depth) => stack.push(stack[within_reach(depth)]),
            Instruction::Move(depth) => stack[within_reach(depth)..].rotate_left(1),
            Instruction::Drop => _ = stack.pop().unwrap(),
            Instruction::Get(local) => stack.push(locals[local.index()].unwrap()),
            Instruction::Set(local) => locals[local.index()] = Some(stack.pop().unwrap()),
            Instruction::Tee(local) => locals[local.index()] = Some(stack[top]),
            Instruction::If if stack.pop() == Some(1) => {}
            Instruction::If | Instruction::Else => position = end_of_arm(instructions, position),
            Instruction::End => {}
            Instruction::Do => loops.push(position),
            Instruction::While if stack.pop() == Some(1) => position = loops[loops.len() - 1],
            Instruction::While => _ = loops.pop(),
        }
        let forks = matches!(instruction, Instruction::If | Instruction::End | Instruction::While);
        assert!(reach.is_some() || !forks || stack.is_empty());
        position += 1;
    }
    stack
}

fn end_of_arm(instructions: &[Instruction<Toy>], start: usize) -> usize {
    let mut depth = 0;
    let ends = |&position: &usize| {
        let ends =
            depth == 0 && matches!(instructions[position], Instruction::Else | Instruction::End);
        depth += i32::from(matches!(instructions[position], Instruction::If));
        depth -= i32::from(matches!(instructions[position], Instruction::End));
        ends
    };
    (start + 1..).find(ends).unwrap()
}

#[test]
fn code_does_what_its_graph_does_and_stays_within_reach() {
    let with = |reach: u8| (Target::with_reach(reach), Some(reach.into()));
    let naive = (Target::with_reach(16).with_all_in_locals(), Some(0));
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let (program, params) = (block(random, 3), [1, 2, 4, 24][random.usize(..4)]);
        let mut builder = Builder::new();
        let scope = (0..params).map(|_| builder.param(Type::I64)).collect();
        let results = build(&program, scope, &mut builder);
        let graph = builder.finish(&results).unwrap();
        for (target, reach) in
            [with(1), with(2), with(5), with(16), naive, (Target::without_reach(), None)]
        {
            let code = schedule(&graph, target);
            for _ in 0..3 {
                let (args, mut states) =
                    (Vec::from_iter((0..params).map(|_| random.u64(..))), [0; 2]);
                let expected = evaluate(&program, args.clone(), &mut states[0]);
                let found = execute(&code, reach, &args, &mut states[1]);
                assert_eq!((found, states[1]), (expected.into(), states[0]), "{seed}, {target:?}");
            }
        }
    }
}

#[test]
fn only_what_is_out_of_reach_is_spilled() {
    let locals = |count: usize| {
        let mut builder = Builder::new();
        let params: Vec<_> = (0..count).map(|_| builder.param(Type::I64)).collect();
        // From the bottom of the stack upwards.
        for &param in &params {
            builder.apply_many(
                Toy::Mix { operands: 1, results: 0, effect: Effect::Required },
                &[param],
            );
        }
        schedule(&builder.finish(&[]).unwrap(), Target::with_reach(4)).locals().len()
    };
    assert_eq!(locals(4), 0);
    assert!(locals(5) > 0);
}
