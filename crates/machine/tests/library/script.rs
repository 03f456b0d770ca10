//! Runs lines of C that only call the library, so that a C compiler can run the same lines.
//!
//! A line is calls separated by `;`. An argument is a literal, a call, `buffer` (64 bytes), the
//! pointer `end` or `&end`, `errno`, or a standard stream. A cast marks a call that gives a float.

use altitude_base::{
    Declarations, FuncId, Global, Linkage, Prototype, Scalar, Signature, Span, Symbol, Type,
};
use altitude_machine::{Host, Interpreter, Machine, Stop, call_import};

/// What `line` prints, and why it stops if it does.
pub(crate) fn run(line: &str) -> String {
    let mut declarations = Declarations::default();
    for name in line.split(|c| !is_in_word(c)).chain(["__errno_location", "buffer", "end"]) {
        if declarations.find(name).is_some() {
            continue;
        }
        let mut global = Global::new(name, 8, 8);
        match name {
            "buffer" => global.set_layout(64, 8),
            "end" => &mut global,
            "stdin" | "stdout" | "stderr" => global.set_linkage(Linkage::Import),
            _ => {
                declarations.add_function(Prototype::new(name, Signature::default()));
                continue;
            }
        };
        declarations.add_global(global);
    }

    let mut output = Vec::new();
    let host = Host::new(&mut output).with_input(&b"one\ntwo\nend"[..]);
    let machine = Machine::new(&declarations, host).unwrap();
    let result = Script { declarations: &declarations, machine, rest: line }.list("; ");
    let ending = result.err().map(|stop| stop.to_string()).unwrap_or_default();
    format!("{}{ending}", output.escape_ascii())
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

struct Script<'a> {
    declarations: &'a Declarations,
    machine: Machine<'a>,
    rest: &'a str,
}

impl<'a> Interpreter<'a> for Script<'a> {
    fn machine(&mut self) -> &mut Machine<'a> {
        &mut self.machine
    }

    fn call(&mut self, function: FuncId, args: &[Scalar], site: Span) -> Result<u64, Stop> {
        call_import(self, function, args, site)
    }
}

impl<'a> Script<'a> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, test: fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap());
        taken
    }

    fn list(&mut self, separator: &str) -> Result<Vec<Scalar>, Stop> {
        let mut values = Vec::new();
        while !self.rest.is_empty() && !self.eat(")") {
            values.push(self.expression()?);
            self.eat(separator);
        }
        Ok(values)
    }

    fn expression(&mut self) -> Result<Scalar, Stop> {
        let word = if self.eat("(double)") {
            return Ok(Scalar::from_bits(Type::F64, self.expression()?.word()));
        } else if self.eat("(float)") {
            return Ok(Scalar::from_bits(Type::F32, self.expression()?.word()).to_f64().into());
        } else if self.eat("\"") {
            let text = self.take_while(|c| c != '"').replace("\\0", "\0") + "\0";
            self.eat("\"");
            let address = self.machine.local(text.len() as u64)?;
            self.machine.memory().write(address, text.as_bytes())?;
            address
        } else if self.eat("&end") {
            self.address("end")
        } else {
            match self.take_while(is_in_word) {
                name if self.eat("(") => {
                    let args = self.list(", ")?;
                    self.call_named(name, &args)?
                }
                "errno" => {
                    let address = self.call_named("__errno_location", &[])?;
                    self.machine.memory().load(address, Type::I32)?
                }
                name @ ("end" | "stdin" | "stdout" | "stderr") => {
                    let address = self.address(name);
                    self.machine.memory().load(address, Type::Ptr)?
                }
                word => return Ok(number(word).unwrap_or((self.address(word) as i64).into())),
            }
        };
        Ok((word as i64).into())
    }

    fn address(&self, name: &str) -> u64 {
        self.machine.address(self.declarations.find(name).unwrap())
    }

    fn call_named(&mut self, name: &str, args: &[Scalar]) -> Result<u64, Stop> {
        let Some(Symbol::Function(id)) = self.declarations.find(name) else { panic!("{name}") };
        self.call(id, args, Span::NONE)
    }
}

fn number(word: &str) -> Option<Scalar> {
    (word.parse::<i64>().ok().map(Scalar::from))
        .or_else(|| word.parse::<f64>().ok().map(Scalar::from))
        .or_else(|| word.strip_suffix('f')?.parse::<f32>().ok().map(Scalar::from))
}
