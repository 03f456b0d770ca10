//! Calls of the functions that a [`Host`](crate::Host) supplies.

use altitude_base::{FuncId, Name, Prototype, Scalar, Type};
use rustc_hash::FxHashMap;

use crate::memory::Kind;
use crate::{Cause, Machine, Memory, Stop};

pub(crate) type HostFunctions<'a> =
    FxHashMap<Name, Box<dyn FnMut(&mut HostCall<'_>) -> Result<Option<Scalar>, Stop> + 'a>>;

/// What a function of the host is given.
pub struct HostCall<'a> {
    prototype: &'a Prototype,
    args: &'a [Scalar],
    memory: &'a mut Memory,
}

impl HostCall<'_> {
    /// How the module declares the function.
    pub fn prototype(&self) -> &Prototype {
        self.prototype
    }

    /// The arguments. An aggregate comes as a pointer to it.
    pub fn args(&self) -> &[Scalar] {
        self.args
    }

    /// The memory that the program's pointers point into.
    pub fn memory(&mut self) -> &mut Memory {
        self.memory
    }

    /// A pointer to `size` new bytes of zeros, as `calloc` gives.
    pub fn allocate(&mut self, size: u64) -> Result<Scalar, Stop> {
        let address =
            self.memory.allocate(Kind::Heap, size).ok_or_else(|| Stop::out_of_memory(size))?;
        Ok(Scalar::from_bits(Type::Ptr, address))
    }
}

impl Machine<'_> {
    /// What the host's function for the import `id` gives, if it has one.
    pub(crate) fn call_host(&mut self, id: FuncId, args: &[Scalar]) -> Option<Result<u64, Stop>> {
        let prototype = self.declarations.function(id);
        let function = self.host_functions.get_mut(prototype.name())?;
        let result = function(&mut HostCall { prototype, args, memory: &mut self.memory });
        Some(result.and_then(|result| {
            let types = [result.map(Scalar::ty), prototype.signature().result_type()];
            if types[0] == types[1] {
                return Ok(result.map_or(0, Scalar::word));
            }
            let [given, wanted] = types.map(|ty| ty.map_or("nothing", Type::name));
            let message = format!(
                "the host's `{}` gave {given}, but is declared to give {wanted}",
                prototype.name()
            );
            Err(Stop::new(Cause::Invalid, message))
        }))
    }
}
