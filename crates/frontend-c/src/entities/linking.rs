//! What the whole unit says about its external names, which must be known before their first use.

use altitude_base::{Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flags::Flags;
use crate::syntax::ast::{
    Ast, Attribute, Declaration, DeclaratorId, ExprId, Ident, Item, Pragma, SpecifiersId, Storage,
};
use crate::typing::plain;

#[derive(Default)]
pub(crate) struct Linking {
    /// The names in a `#pragma weak`.
    pub(super) weak: FxHashSet<Name>,
    /// The symbol for each name in a `#pragma redefine_extname`.
    renamed: FxHashMap<Name, Name>,
    /// The functions whose definition here is an *inline definition* (C17 6.7.4p7): calls may use
    /// it, but the function itself, and so its address, is another unit's.
    pub(super) inline_definitions: FxHashSet<Ident>,
    /// The functions whose `extern inline` definition gives way to an ordinary one, as GNU's rules allow.
    pub(super) redefined: FxHashSet<Ident>,
    /// The names that stand for another symbol, in the order declared.
    pub(super) references: Vec<(Name, Reference)>,
    by_name: FxHashMap<Name, usize>,
    /// The versioned name that each `symver` gives.
    pub(super) versions: Vec<(Ident, String, Span)>,
}

/// What makes a name stand for the symbol `target`.
#[derive(Clone)]
pub(super) struct Reference {
    pub(super) relation: Relation,
    pub(super) target: Name,
    pub(super) span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    /// It is a second symbol for what this unit defines.
    Alias,
    /// It has no symbol of its own, and its uses do not require the target to be defined.
    Weak,
    /// It is the function whose address the target gives when the program is loaded.
    Indirect,
}

/// What the declarations of a name at file scope say about `inline`.
#[derive(Default)]
struct Inlining {
    has_inline_body: bool,
    has_ordinary_body: bool,
    is_static: bool,
    is_gnu: bool,
    /// One is `extern` or is not `inline`, which in ISO C makes the definition external.
    has_ordinary: bool,
    /// One is `inline` and not `extern`, which in GNU's older dialect does.
    has_bare_inline: bool,
}

impl Linking {
    pub(crate) fn new(ast: &Ast, flags: &Flags) -> Self {
        let mut linking = Self::default();
        for &(ref pragma, span) in &ast.pragmas {
            match pragma {
                Pragma::Weak(name, target) => {
                    linking.weak.insert(name.clone());
                    if let Some(target) = target.clone() {
                        linking.refer(name, Reference { relation: Relation::Alias, target, span });
                    }
                }
                Pragma::Rename(old, new) => {
                    _ = linking.renamed.entry(old.clone()).or_insert(new.clone())
                }
                Pragma::Excused(_) | Pragma::Refused(_) | Pragma::Unknown(_) => {}
            }
        }

        let mut inlinings = FxHashMap::<Ident, Inlining>::default();
        let mut note = |specifiers: SpecifiersId, declarator: DeclaratorId, has_body: bool| {
            let Some(name) = ast.declarators[declarator].name else { return };
            let attributes = attributes_of(ast, specifiers, declarator);
            let specifiers = &ast.specifiers[specifiers];
            let (is_inline, is_extern) =
                (specifiers.is_inline, specifiers.storage.contains(&Storage::Extern));
            let inlining = inlinings.entry(name.ident).or_default();
            inlining.has_inline_body |= has_body && is_inline;
            inlining.has_ordinary_body |= has_body && !is_inline;
            inlining.is_static |= specifiers.storage.contains(&Storage::Static);
            inlining.has_ordinary |= is_extern || !is_inline;
            inlining.has_bare_inline |= is_inline && !is_extern;
            inlining.is_gnu |=
                is_inline && attributes.clone().any(|(word, ..)| word == "gnu_inline");
            linking.note_attributes(ast, name.ident, attributes);
        };
        for item in &ast.items {
            match item {
                Item::Function(function) => note(function.specifiers, function.declarator, true),
                Item::Declaration(Declaration::Names(specifiers, declarators)) => {
                    for declared in declarators {
                        note(*specifiers, declared.declarator, false);
                    }
                }
                _ => {}
            }
        }
        for (name, inlining) in inlinings
            .into_iter()
            .filter(|(_, inlining)| inlining.has_inline_body && !inlining.is_static)
        {
            let is_gnu = inlining.is_gnu || flags.has_gnu_inline;
            let is_external = if is_gnu { inlining.has_bare_inline } else { inlining.has_ordinary };
            if is_gnu && inlining.has_ordinary_body {
                linking.redefined.insert(name);
            } else if !is_external {
                linking.inline_definitions.insert(name);
            }
        }
        linking
    }

    fn note_attributes<'a>(
        &mut self,
        ast: &Ast,
        name: Ident,
        attributes: impl Iterator<Item = Written<'a>> + Clone,
    ) {
        // With `weakref`, `alias` only names what is referred to, and defines nothing.
        let is_weak = || attributes.clone().any(|(word, ..)| word == "weakref");
        for (word, args, span) in attributes.clone() {
            let relation = match word {
                "alias" | "weakref" if is_weak() => Some(Relation::Weak),
                "alias" => Some(Relation::Alias),
                "ifunc" => Some(Relation::Indirect),
                "symver" => None,
                _ => continue,
            };
            match (relation, args.first().map(|&text| ast.text_of(text))) {
                (Some(relation), Some(target)) => self
                    .refer(&ast.names[name], Reference { relation, target: target.into(), span }),
                (None, Some(version)) => self.versions.push((name, version, span)),
                (_, None) => {}
            }
        }
    }

    fn refer(&mut self, name: &Name, reference: Reference) {
        if !self.by_name.contains_key(name) {
            self.by_name.insert(name.clone(), self.references.len());
            self.references.push((name.clone(), reference));
        }
    }

    /// What `name` stands for, if it is not simply itself.
    pub(super) fn reference(&self, name: &str) -> Option<&Reference> {
        self.by_name.get(name).map(|&position| &self.references[position].1)
    }

    /// The name that the linker knows `name` by, unless it has an `asm` label.
    pub(super) fn symbol_for<'a>(&'a self, name: &'a Name) -> &'a Name {
        self.renamed.get(name).unwrap_or(name)
    }
}

/// The plain name of an attribute, its arguments, and its place.
type Written<'a> = (&'a str, &'a [ExprId], Span);

/// GNU's attributes on a declaration, wherever in it they stand.
fn attributes_of(
    ast: &Ast,
    specifiers: SpecifiersId,
    declarator: DeclaratorId,
) -> impl Iterator<Item = Written<'_>> + Clone {
    let declarator = &ast.declarators[declarator];
    let on_types = declarator.type_attributes.iter().flat_map(|(_, list)| list);
    let all =
        ast.specifiers[specifiers].attributes.iter().chain(&declarator.attributes).chain(on_types);
    all.filter_map(|attribute| match attribute {
        Attribute::Gnu(word, args) => Some((plain(&ast.names[word.ident]), &args[..], word.span)),
        Attribute::Alignas(_) => None,
    })
}
