//! Reads and writes the JSON form.
//!
//! Serde gives values no positions. So each function, parameter and instruction is first taken as
//! a raw slice of the text, whose address gives its span, and then read from that slice.

use std::fmt;

use altitude_base::{Diagnostic, Span};
use serde::de::{self, DeserializeSeed, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::syntax::{Function, Instruction, Item, Literal, Parameter, Program, TypeName};

#[derive(Deserialize)]
#[serde(expecting = "an object with a list of `functions`")]
struct RawProgram<'a> {
    #[serde(borrow)]
    functions: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    imports: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    structs: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "a function")]
struct RawFunction<'a> {
    #[serde(borrow)]
    name: &'a RawValue,
    #[serde(borrow, default)]
    args: Vec<&'a RawValue>,
    #[serde(rename = "type")]
    result: Option<TypeName>,
    #[serde(borrow, default)]
    instrs: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "an instruction or a label")]
struct RawItem {
    label: Option<String>,
}

pub(crate) fn read(text: &str) -> Result<Program, Diagnostic> {
    let reader = Reader { text };
    let program: RawProgram<'_> = reader.value(text.trim_start_matches('\u{feff}'))?;
    for (uses, construct) in [(&program.imports, "importing"), (&program.structs, "a struct")] {
        if let Some(first) = uses.first() {
            return Err(Diagnostic::unsupported(reader.span(first.get()), construct));
        }
    }
    let functions = program.functions.iter().map(|raw| reader.function(raw.get()));
    Ok(Program { functions: functions.collect::<Result<_, _>>()? })
}

pub(crate) fn write(program: &Program) -> String {
    serde_json::to_string_pretty(program).expect("every key is a string") + "\n"
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Label(label, _) => serializer.collect_map([("label", label)]),
            Self::Instruction(instruction) => instruction.serialize(serializer),
        }
    }
}

impl Serialize for TypeName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pointer = |pointee, _| serde_json::json!({ "ptr": pointee });
        (0..self.depth).fold(self.base.as_str().into(), pointer).serialize(serializer)
    }
}

/// Every `part` that a method takes is a slice of `text`.
struct Reader<'a> {
    text: &'a str,
}

impl<'a> Reader<'a> {
    fn function(&self, part: &'a str) -> Result<Function, Diagnostic> {
        let RawFunction { name, args, result, instrs } = self.value(part)?;
        let end = self.span(part).end();
        Ok(Function {
            name: self.value(name.get())?,
            args: args.iter().map(|raw| self.parameter(raw.get())).collect::<Result<_, _>>()?,
            result,
            instrs: instrs.iter().map(|raw| self.item(raw.get())).collect::<Result<_, _>>()?,
            span: self.span(name.get()),
            end: Span::new(end - 1, end),
        })
    }

    fn parameter(&self, part: &'a str) -> Result<Parameter, Diagnostic> {
        Ok(Parameter { span: self.span(part), ..self.value(part)? })
    }

    fn item(&self, part: &'a str) -> Result<Item, Diagnostic> {
        let span = self.span(part);
        Ok(match self.value::<RawItem>(part)?.label {
            Some(label) => Item::Label(label, span),
            None => Item::Instruction(Instruction { span, ..self.value(part)? }),
        })
    }

    fn value<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, Diagnostic> {
        serde_json::from_str(part).map_err(|error| self.locate(&error, part))
    }

    fn span(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        Span::new(start, start + part.len())
    }

    /// Turns the line and column of `error`, which count from the start of `part`, into a span.
    fn locate(&self, error: &serde_json::Error, part: &str) -> Diagnostic {
        let (line, column) = (error.line(), error.column());
        let lines_before = part.split_inclusive('\n').take(line.saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() + column.saturating_sub(1);
        let character = part.floor_char_boundary(offset)..part.ceil_char_boundary(offset + 1);

        let message = error.to_string();
        let message = message.trim_end_matches(&format!(" at line {line} column {column}"));
        let message = match error {
            _ if error.is_eof() => "the JSON ends too early".to_owned(),
            _ if error.is_syntax() => format!("malformed JSON: {message}"),
            _ => message.to_owned(),
        };
        Diagnostic::error(self.span(&part[character]), message)
    }
}

impl<'de> Deserialize<'de> for TypeName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        TypeVisitor { depth: 0 }.deserialize(deserializer)
    }
}

/// Reads a type inside `depth` levels of `{"ptr": …}`.
struct TypeVisitor {
    depth: u8,
}

impl<'de> DeserializeSeed<'de> for TypeVisitor {
    type Value = TypeName;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<TypeName, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for TypeVisitor {
    type Value = TypeName;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a type, such as "int" or {"ptr": "int"}"#)
    }

    fn visit_str<E>(self, base: &str) -> Result<TypeName, E> {
        Ok(TypeName { base: base.to_owned(), depth: self.depth })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<TypeName, A::Error> {
        if map.next_key::<String>()?.is_none_or(|key| key != "ptr") {
            return Err(de::Error::custom("only `ptr` takes a type parameter"));
        }
        let depth = TypeName::deeper(self.depth).map_err(de::Error::custom)?;
        map.next_value_seed(Self { depth })
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LiteralVisitor)
    }
}

struct LiteralVisitor;

impl Visitor<'_> for LiteralVisitor {
    type Value = Literal;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a bool or one character")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Literal, E> {
        Ok(Literal::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Literal, E> {
        Ok(Literal::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Literal, E> {
        Ok(i64::try_from(value).map_or(Literal::Float(value as f64), Literal::Int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Literal, E> {
        Ok(Literal::Float(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Literal, E> {
        let misfit = |_| E::invalid_value(de::Unexpected::Str(text), &self);
        text.parse().map(Literal::Char).map_err(misfit)
    }
}
