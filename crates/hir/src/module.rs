//! A module of trees, with its types.

use altitude_base::{Declarations, FuncId};

use crate::{Function, Types};

/// Declarations, a tree for each function that is not imported, and the types that they use.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) code: altitude_base::Module<Function>,
    pub(crate) types: Types,
}

impl Module {
    /// Everything but the types and the bodies.
    pub fn declarations(&self) -> &Declarations {
        self.code.declarations()
    }

    /// Everything but the types and the bodies.
    pub fn declarations_mut(&mut self) -> &mut Declarations {
        self.code.declarations_mut()
    }

    /// The types.
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// The body of the function `id`, if it has one.
    pub fn body(&self, id: FuncId) -> Option<&Function> {
        self.code.body(id)
    }

    /// The bodies, in the order declared.
    pub fn bodies(&self) -> impl Iterator<Item = (FuncId, &Function)> {
        self.code.bodies()
    }

    /// The types, the declarations, and all bodies at once: to change them in parallel.
    pub fn split_mut(&mut self) -> (&Types, &Declarations, Vec<(FuncId, &mut Function)>) {
        let (declarations, bodies) = self.code.split_mut();
        (&self.types, declarations, bodies)
    }

    /// The types, the declarations, and the bodies in the order declared.
    pub fn into_parts(self) -> (Types, Declarations, Vec<(FuncId, Function)>) {
        let (declarations, bodies) = self.code.into_parts();
        (self.types, declarations, bodies)
    }
}
