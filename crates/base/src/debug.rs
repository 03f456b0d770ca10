//! What a debugger is told about a program, in its source language's terms.

/// The types, variables and scopes of a module's source.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {}
