//! What a linker is told about a symbol, beyond its [`Linkage`](crate::Linkage).

/// How far a symbol that is not internal is seen once it has been linked, from widest to narrowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Visibility {
    /// Other shared objects see it, and may put their own definition in its place.
    #[default]
    Default,
    /// Other shared objects see it, but its own always uses its own definition.
    Protected,
    /// Only the executable or shared object that defines it sees it.
    Hidden,
}

/// How a linker binds the uses of a symbol to a definition.
///
/// Of an internal symbol, only [`is_used`](Self::is_used) says anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    visibility: Visibility,
    weak: bool,
    common: bool,
    used: bool,
    foreign: bool,
}

impl Binding {
    /// Sets how far it is seen.
    pub fn with_visibility(self, visibility: Visibility) -> Self {
        Self { visibility, ..self }
    }

    /// Sets whether a definition gives way to another module's, or an import is null if no module
    /// defines it.
    pub fn with_weak(self, weak: bool) -> Self {
        Self { weak, ..self }
    }

    /// Sets whether a global of zeros is one object with those of its name in other modules.
    pub fn with_common(self, common: bool) -> Self {
        Self { common, ..self }
    }

    /// Sets whether a definition is kept even if nothing refers to it.
    pub fn with_used(self, used: bool) -> Self {
        Self { used, ..self }
    }

    /// Sets whether an import may be other than the C library's function of its name.
    pub fn with_foreign(self, foreign: bool) -> Self {
        Self { foreign, ..self }
    }

    /// Whether an import may be other than the C library's function of its name.
    pub fn is_foreign(self) -> bool {
        self.foreign
    }

    /// How far it is seen.
    pub fn visibility(self) -> Visibility {
        self.visibility
    }

    /// Whether a definition gives way to another module's, or an import may be null.
    pub fn is_weak(self) -> bool {
        self.weak
    }

    /// Whether it is one object with those of its name in other modules.
    pub fn is_common(self) -> bool {
        self.common
    }

    /// Whether a definition is kept even if nothing refers to it.
    pub fn is_used(self) -> bool {
        self.used
    }
}
