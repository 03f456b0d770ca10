//! Reading a module. A first sweep declares every name, so that anything may refer to anything.

use altitude_base::{
    Aggregate, Alias, Arguments, Binding, Declarations, Diagnostic, Entry, Format, FuncId, Global,
    GlobalId, Linkage, Module, Name, Outcome, Param, Passing, Prototype, Relocation, Signature,
    Span, Symbol, Type,
};

use super::Token;
use super::reader::{Read, Reader};
use super::{GUARDS, INLININGS, LINKAGES, PURITIES, VISIBILITIES, version};

/// The name, type and place of a parameter.
type NamedParam = (Name, Type, Span);

/// What is known of a function when its body begins.
#[derive(Debug)]
pub struct Header {
    id: FuncId,
    params: Vec<NamedParam>,
}

impl Header {
    /// The name, type and place of each parameter.
    pub fn params(&self) -> &[(Name, Type, Span)] {
        &self.params
    }
}

/// What the first sweep leaves for the second.
enum Rest {
    Contents(GlobalId),
    Label(GlobalId, Span),
    Body(Header),
    Entry,
    Section,
    Alias,
}

/// Reads a module. `body` reads the lines of a function, up to its `}`.
pub fn read_module<B>(
    text: &str,
    mut body: impl FnMut(&mut Reader<'_>, &Declarations, &Header) -> Read<B>,
) -> Read<Module<B>> {
    version::check(text)?;
    let mut reader = Reader::new(text)?;
    let mut module = Module::new();
    let mut rests = Vec::new();
    while reader.eat("\n") {}
    if reader.kind(0) == Token::End {
        return Err(Diagnostic::error(Span::new(0, 0), "the file is empty: it declares nothing"));
    }
    if reader.eat("version") {
        reader.advance();
        reader.end_line()?;
    }
    while reader.kind(0) != Token::End {
        let start = reader.span();
        if let Some(rest) = reader.declaration(module.declarations_mut())? {
            let last = if matches!(rest, Rest::Body(_)) { "}" } else { "\n" };
            rests.push((reader.position, rest));
            while reader.peek(0) != last {
                if reader.advance().is_empty() {
                    return Err(Diagnostic::error(start, "this function has no closing `}`"));
                }
            }
            reader.eat("}");
        }
        reader.end_line()?;
    }

    for (position, rest) in rests {
        reader.position = position;
        match rest {
            Rest::Contents(id) => reader.contents(id, module.declarations_mut())?,
            Rest::Label(id, span) => reader.label_global(id, span, module.declarations_mut())?,
            Rest::Entry => reader.entry(module.declarations_mut())?,
            Rest::Section => reader.section(module.declarations_mut())?,
            Rest::Alias => reader.alias(module.declarations_mut())?,
            Rest::Body(header) => {
                let function = body(&mut reader, module.declarations(), &header)?;
                module.define(header.id, function);
                reader.expect("}")?;
            }
        }
        reader.end_line()?;
    }
    Ok(module)
}

impl Reader<'_> {
    fn declaration(&mut self, declarations: &mut Declarations) -> Read<Option<Rest>> {
        if self.eat("entry") {
            return Ok(Some(Rest::Entry));
        } else if self.eat("section") {
            return Ok(Some(Rest::Section));
        } else if self.eat("alias") {
            return Ok(Some(Rest::Alias));
        } else if self.eat("asm") {
            let span = self.span();
            declarations.add_assembly(self.quoted_text(Token::String)?, span);
            return Ok(None);
        }
        let linkage = self.one_of(LINKAGES).unwrap_or(Linkage::Export);
        let binding = Binding::default()
            .with_weak(self.eat("weak"))
            .with_common(self.eat("common"))
            .with_visibility(self.one_of(VISIBILITIES).unwrap_or_default())
            .with_used(self.eat("used"))
            .with_foreign(self.eat("foreign"));
        let is_global = self.eat("global");
        let is_label = !is_global && self.eat("label");
        if !is_global && !is_label && !self.eat("function") {
            return Err(self.expected("`function`, `global` or `entry`"));
        }
        let (span, name) = (self.span(), self.name()?);
        if let Some(earlier) = declarations.find(&name) {
            return Err(declared_twice(&name, span, declarations.span(earlier)));
        }

        if is_label {
            return Ok(Some(Rest::Label(declarations.add_global(Global::new(name, 0, 1)), span)));
        }
        if is_global {
            let (size, align) = self.layout()?;
            let mut global = Global::new(name, size, align);
            global.set_span(span).set_linkage(linkage).set_read_only(self.eat("constant"));
            global.set_thread_local(self.eat("thread_local")).set_binding(binding);
            return Ok(Some(Rest::Contents(declarations.add_global(global))));
        }
        let has_body = linkage != Linkage::Import;
        let (signature, params) = self.signature(has_body)?;
        let mut prototype = Prototype::new(name, signature);
        prototype.set_span(span).set_linkage(linkage).set_binding(binding);
        if self.eat("align") {
            prototype.set_align(self.integer()?);
        }
        prototype.set_inlining(self.one_of(INLININGS).unwrap_or_default());
        prototype.set_stack_guard(self.one_of(GUARDS).unwrap_or_default());
        let id = declarations.add_function(prototype);
        if has_body {
            while self.eat("\n") {}
            self.expect("{")?;
            while self.eat("\n") {}
        }
        Ok(has_body.then_some(Rest::Body(Header { id, params })))
    }

    /// `(x: i32, ..., f64) -> i32 returns_twice`. Names are optional unless they are `needed`.
    pub(crate) fn signature(&mut self, needed: bool) -> Read<(Signature, Vec<NamedParam>)> {
        let (mut params, mut names, mut fixed) = (Vec::new(), Vec::new(), None);
        self.list(|reader| {
            if fixed.is_none() && reader.eat("...") {
                fixed = Some(params.len());
                return Ok(());
            }
            let (span, mut name) = (reader.span(), None);
            if needed || reader.peek(1) == ":" {
                name = Some(reader.name()?);
                reader.expect(":")?;
            }
            let param = reader.param()?;
            names.extend(name.map(|name| (name, param.ty(), span)));
            params.push(param);
            Ok(())
        })?;
        let result = if self.eat("->") { Some(self.param()?) } else { None };
        let mut signature =
            Signature::new(params, result).with_purity(self.one_of(PURITIES).unwrap_or_default());
        if let Some(fixed) = fixed {
            signature = signature.variadic(fixed);
        }
        if self.eat("never_returns") {
            signature = signature.never_returning();
        }
        Ok((if self.eat("returns_twice") { signature.returning_twice() } else { signature }, names))
    }

    pub(super) fn param(&mut self) -> Read<Param> {
        let ty = self.ty()?;
        let passing = match () {
            () if self.eat("signed") => Passing::SignExtended,
            () if self.eat("unsigned") => Passing::ZeroExtended,
            () if self.eat("restrict") => Passing::Restrict,
            () if self.eat("by_value") => Passing::ByValue(self.aggregate()?.into()),
            () if self.eat("result") => Passing::Result(self.aggregate()?.into()),
            () => Passing::Plain,
        };
        Ok(Param::new(ty, passing))
    }

    /// `(size 16 align 8, 0: i32, 8: f64)`
    fn aggregate(&mut self) -> Read<Aggregate> {
        self.expect("(")?;
        let (size, align) = self.layout()?;
        let (is_complex, mut fields, mut extended) = (self.eat("complex"), Vec::new(), Vec::new());
        while self.eat(",") {
            let offset = self.integer()?;
            self.expect(":")?;
            if self.eat("f80") {
                extended.push(offset);
            } else {
                fields.push((offset, self.ty()?));
            }
        }
        self.expect(")")?;
        Ok(Aggregate::new(size, align, fields).with_extended(extended, is_complex))
    }

    /// `= "bytes", 8: &symbol + 4`
    fn contents(&mut self, id: GlobalId, declarations: &mut Declarations) -> Read<()> {
        let bytes = if self.eat("=") { self.bytes(Token::String)? } else { Vec::new() };
        let mut relocations = Vec::new();
        while self.eat(",") {
            let offset = self.integer()?;
            self.expect(":")?;
            self.expect("&")?;
            let target = self.declared(declarations)?;
            let addend = if self.eat("+") { self.integer()? } else { 0 };
            relocations.push(Relocation::new(offset, target, addend));
        }
        declarations.global_mut(id).set_contents(bytes, relocations);
        Ok(())
    }

    fn declared(&mut self, declarations: &Declarations) -> Read<Symbol> {
        let (span, name) = (self.span(), self.name()?);
        declarations.find(&name).ok_or_else(|| undeclared(&name, span))
    }

    /// `table in ".rodata.tables"`
    fn section(&mut self, declarations: &mut Declarations) -> Read<()> {
        let symbol = self.declared(declarations)?;
        self.expect("in")?;
        declarations.set_section(symbol, self.quoted_text(Token::String)?);
        Ok(())
    }

    /// `second = first internal`
    fn alias(&mut self, declarations: &mut Declarations) -> Read<()> {
        let symbol = self.declared(declarations)?;
        self.expect("=")?;
        let target = self.declared(declarations)?;
        declarations.set_alias(symbol, Alias::new(target, self.eat("internal")));
        Ok(())
    }

    /// `= 3 in function`
    fn label_global(
        &mut self,
        id: GlobalId,
        span: Span,
        declarations: &mut Declarations,
    ) -> Read<()> {
        self.expect("=")?;
        let number = self.integer()?;
        self.expect("in")?;
        let (at, name) = (self.span(), self.name()?);
        let function = declarations.find_function(&name).ok_or_else(|| undeclared(&name, at))?;
        let global = declarations.global_mut(id);
        *global = Global::label(global.name().clone(), function, number);
        global.set_span(span);
        Ok(())
    }

    /// `f(x: decimal) print decimal`, `main argv exit`
    fn entry(&mut self, declarations: &mut Declarations) -> Read<()> {
        let (span, name) = (self.span(), self.name()?);
        if declarations.entry().is_some() {
            return Err(Diagnostic::error(span, "the module has an entry already"));
        }
        let function = declarations.find_function(&name).ok_or_else(|| undeclared(&name, span))?;
        let named = |reader: &mut Self| {
            let name = reader.name()?;
            reader.expect(":")?;
            Ok((name, if reader.eat("none") { None } else { Some(reader.format()?) }))
        };
        let arguments =
            if self.eat("argv") { Arguments::Vector } else { Arguments::Named(self.list(named)?) };
        let outcome = match () {
            () if self.eat("print") => Outcome::Print(self.format()?),
            () if self.eat("exit") => Outcome::Exit,
            () => Outcome::Ignore,
        };
        declarations.set_entry(Entry::new(function, arguments, outcome));
        Ok(())
    }

    fn format(&mut self) -> Read<Format> {
        let format = Format::ALL.iter().copied().find(|format| self.eat(format.name()));
        format.ok_or_else(|| self.expected("a format, such as `decimal`"))
    }
}

pub(super) fn undeclared(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` is not declared"))
}

pub(crate) fn declared_twice(name: &str, span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` is declared twice")).with_label(earlier, "first here")
}
