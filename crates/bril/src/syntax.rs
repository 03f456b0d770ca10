//! A program as written, in either form. The fields are those of the JSON form, with spans added.

use altitude_base::Span;
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
pub(crate) struct Program {
    pub(crate) functions: Vec<Function>,
}

#[derive(Serialize)]
pub(crate) struct Function {
    pub(crate) name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) args: Vec<Parameter>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<TypeName>,
    pub(crate) instrs: Vec<Item>,
    /// The span of the name.
    #[serde(skip)]
    pub(crate) span: Span,
    /// The span of the closing brace.
    #[serde(skip)]
    pub(crate) end: Span,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "a parameter")]
pub(crate) struct Parameter {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) ty: TypeName,
    #[serde(skip)]
    pub(crate) span: Span,
}

pub(crate) enum Item {
    Label(String, Span),
    Instruction(Instruction),
}

#[derive(Default, Deserialize, Serialize)]
#[serde(expecting = "an instruction")]
pub(crate) struct Instruction {
    pub(crate) op: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) dest: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub(crate) ty: Option<TypeName>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) args: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) funcs: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) labels: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<Literal>,
    #[serde(skip)]
    pub(crate) span: Span,
}

/// `base` inside `depth` levels of `ptr<…>`. Flat, so that nothing recurses over a type.
pub(crate) struct TypeName {
    pub(crate) base: String,
    pub(crate) depth: u8,
}

/// The value of a `const`. An integer too large for 64 bits is read as a float.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub(crate) enum Literal {
    Int(i64),
    Bool(bool),
    Float(f64),
    Char(char),
}

impl TypeName {
    /// Within what the JSON reader can nest.
    const DEEPEST: u8 = 100;

    /// The depth one `ptr` further in than `depth`.
    pub(crate) fn deeper(depth: u8) -> Result<u8, String> {
        if depth == Self::DEEPEST {
            return Err(format!("pointer types cannot nest more than {} deep", Self::DEEPEST));
        }
        Ok(depth + 1)
    }
}
