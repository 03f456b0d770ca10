//! Memory in which every access is checked.
//!
//! A pointer is an ordinary 64-bit number, so it survives casts to integers and copies by bytes:
//!
//! ```text
//! 63  62        56 55            32 31               0
//! | 0 | generation |   allocation   |  2³¹ + offset   |
//! ```
//!
//! The bias keeps a pointer that strays before its object with that object. Allocation numbers
//! are used again, oldest first and after a delay, and the generation then tells a stale pointer
//! from a fresh one.
//!
//! Over a [`Linear`] memory there are no such objects. Its addresses look like null pointers with an
//! offset, so they are dealt with where an access would otherwise fail, at no cost to the others.

use std::any::Any;
use std::collections::VecDeque;

use altitude_base::eval::vector::Vector;
use altitude_base::{FuncId, Name, Type, counted};
use rustc_hash::FxHashMap;

use crate::linear::Heap;
use crate::{Cause, Linear, Stop};

const BIAS: u32 = 1 << 31;
const NUMBER_BITS: u32 = 24;
const GENERATIONS: u32 = 1 << 7;
/// How many freed numbers wait before the oldest is used again.
const QUARANTINE: usize = 1 << 12;
/// The most that all live objects may take together.
const CAPACITY: u64 = 4 << 30;

/// The objects of a running program.
#[derive(Debug)]
pub struct Memory {
    allocations: Vec<Allocation>,
    freed: VecDeque<usize>,
    live_bytes: u64,
    filler: u8,
    /// The names of the imported objects that nothing defines, by tag.
    absent: FxHashMap<u32, Name>,
    heap: Option<Heap>,
}

#[derive(Debug)]
struct Allocation {
    bytes: Vec<u8>,
    /// The upper half of each pointer into it.
    tag: u32,
    kind: Kind,
    live: bool,
}

/// What an allocation holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Global,
    Constant,
    Local,
    Heap,
    Function(FuncId),
}

impl Memory {
    /// Every object starts at a multiple of this.
    pub(crate) const ALIGNMENT: u64 = BIAS as u64;

    pub(crate) fn new() -> Self {
        let null = Allocation { bytes: Vec::new(), tag: 0, kind: Kind::Null, live: true };
        Self {
            allocations: vec![null],
            freed: VecDeque::new(),
            live_bytes: 0,
            filler: 0,
            absent: FxHashMap::default(),
            heap: None,
        }
    }

    /// The memory that is `linear`, and allocates from `start` on.
    pub(crate) fn over(linear: impl Linear, start: u64) -> Self {
        Self { heap: Some(Heap::new(Box::new(linear), start)), ..Self::new() }
    }

    /// What the machine was made [`over`](crate::Machine::over), if that is an `L`.
    pub fn linear<L: Linear>(&mut self) -> Option<&mut L> {
        (&mut *self.heap.as_mut()?.linear as &mut dyn Any).downcast_mut()
    }

    /// Fills the uninitialized objects to come with `filler`, and moves all by as many numbers.
    pub(crate) fn set_filler(&mut self, filler: u8) -> Result<(), Stop> {
        self.filler = filler;
        (0..filler).try_for_each(|_| self.intern(Kind::Global, &[]).map(drop))
    }

    /// What an uninitialized value of type `ty` is, as a word.
    #[inline]
    pub(crate) fn undefined(&self, ty: Type) -> u64 {
        ty.wrap(u64::from_le_bytes([self.filler; 8]))
    }

    /// The scalar of type `ty` at `address`, as a word.
    #[inline(always)]
    pub fn load(&self, address: u64, ty: Type) -> Result<u64, Stop> {
        Ok(ty.wrap(match ty.size() {
            1 => u8::from_le_bytes(self.array(address)?).into(),
            2 => u16::from_le_bytes(self.array(address)?).into(),
            4 => u32::from_le_bytes(self.array(address)?).into(),
            _ => u64::from_le_bytes(self.array(address)?),
        }))
    }

    /// Puts `word`, of type `ty`, at `address`.
    #[inline(always)]
    pub fn store(&mut self, address: u64, ty: Type, word: u64) -> Result<(), Stop> {
        let bytes = word.to_le_bytes();
        match ty.size() {
            1 => self.write(address, &bytes[..1]),
            2 => self.write(address, &bytes[..2]),
            4 => self.write(address, &bytes[..4]),
            _ => self.write(address, &bytes),
        }
    }

    /// The vector of type `ty` at `address`.
    pub fn load_lanes(&self, address: u64, ty: Type) -> Result<Vector, Stop> {
        let (words, _) = self.bytes(address, ty.size().into())?.as_chunks();
        let as_words = Type::I64.vector_of(ty.bits()).expect("it is a vector");
        Ok(Vector::from_lanes(as_words, |at| u64::from_le_bytes(words[at as usize])))
    }

    /// Puts `vector`, of type `ty`, at `address`.
    pub fn store_lanes(&mut self, address: u64, ty: Type, vector: Vector) -> Result<(), Stop> {
        let (places, _) = self.bytes_mut(address, ty.size().into())?.as_chunks_mut();
        for (place, word) in places.iter_mut().zip(vector.words(ty)) {
            *place = word.to_le_bytes();
        }
        Ok(())
    }

    /// The 128 bits at `address`.
    pub fn load_vector(&self, address: u64) -> Result<u128, Stop> {
        self.array(address).map(u128::from_le_bytes)
    }

    /// Puts these 128 `bits` at `address`.
    pub fn store_vector(&mut self, address: u64, bits: u128) -> Result<(), Stop> {
        self.write(address, &bits.to_le_bytes())
    }

    /// Copies `size` bytes. The two stretches may overlap.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), Stop> {
        if size == 0 {
            return Ok(());
        }
        let bytes = self.bytes(from, size)?.to_vec();
        self.write(to, &bytes)
    }

    /// Sets `size` bytes to `byte`.
    pub fn fill(&mut self, to: u64, byte: u8, size: u64) -> Result<(), Stop> {
        if size > 0 {
            self.bytes_mut(to, size)?.fill(byte);
        }
        Ok(())
    }

    /// The `size` bytes at `address`.
    #[inline(always)]
    pub fn bytes(&self, address: u64, size: u64) -> Result<&[u8], Stop> {
        let rest = self.find(address).and_then(|object| object.bytes.get(offset(address)..));
        let bytes = rest.and_then(|rest| rest.get(..size as usize));
        bytes.map_or_else(|| self.linear_bytes(address, size), Ok)
    }

    #[cold]
    #[inline(never)]
    fn linear_bytes(&self, address: u64, size: u64) -> Result<&[u8], Stop> {
        let heap = self.heap.as_ref();
        let bytes = heap.and_then(|heap| Some(&heap.linear.bytes()[heap.range(address, size)?]));
        bytes.ok_or_else(|| self.fault("read", address, size))
    }

    #[cold]
    #[inline(never)]
    fn linear_bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], Stop> {
        let range = self.heap.as_ref().and_then(|heap| heap.range(address, size));
        let range = range.ok_or_else(|| self.fault("write", address, size))?;
        Ok(&mut self.heap.as_mut().expect("it has the range").linear.bytes_mut()[range])
    }

    /// The bytes from `address` to the end of its object, for a reader that finds its own end.
    pub(crate) fn rest(&self, address: u64) -> Result<&[u8], Stop> {
        if let Some(heap) = &self.heap {
            let size = (heap.linear.bytes().len() as u64).saturating_sub(address);
            return self.linear_bytes(address, size);
        }
        let object = self.find(address).filter(|object| object.live);
        let rest = object.and_then(|object| object.bytes.get(offset(address)..));
        rest.ok_or_else(|| self.fault("read", address, 1))
    }

    /// Puts `bytes` at `address`.
    #[inline(always)]
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        self.bytes_mut(address, bytes.len() as u64)?.copy_from_slice(bytes);
        Ok(())
    }

    #[inline(always)]
    fn array<const N: usize>(&self, address: u64) -> Result<[u8; N], Stop> {
        Ok(self.bytes(address, N as u64)?.try_into().expect("N bytes were asked for"))
    }

    #[inline(always)]
    fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], Stop> {
        let range = offset(address)..offset(address).saturating_add(size as usize);
        match self.find(address) {
            Some(object) if object.kind != Kind::Constant && range.end <= object.bytes.len() => {
                Ok(&mut self.allocations[number(address)].bytes[range])
            }
            _ => self.linear_bytes_mut(address, size),
        }
    }

    #[inline(always)]
    fn find(&self, address: u64) -> Option<&Allocation> {
        self.allocations.get(number(address)).filter(|object| object.tag == tag(address))
    }

    /// A new object of `size` zero bytes, if there is room for it.
    pub(crate) fn allocate(&mut self, kind: Kind, size: u64) -> Option<u64> {
        if let Some(heap) = &mut self.heap {
            return heap.allocate(size, 1);
        }
        if size >= BIAS.into() || self.live_bytes + size > CAPACITY {
            return None;
        }
        let numbers_left = self.allocations.len() < 1 << NUMBER_BITS;
        let tag = if numbers_left && self.freed.len() < QUARANTINE {
            self.allocations.len() as u32
        } else {
            let stale = self.allocations[self.freed.pop_front()?].tag;
            (stale + (1 << NUMBER_BITS)) % (GENERATIONS << NUMBER_BITS)
        };
        let address = u64::from(tag) << 32 | u64::from(BIAS);
        let object = Allocation { bytes: vec![0; size as usize], tag, kind, live: true };
        match self.allocations.get_mut(number(address)) {
            Some(place) => *place = object,
            None => self.allocations.push(object),
        }
        self.live_bytes += size;
        Some(address)
    }

    /// A new object of `size` bytes that the program must write before it reads them.
    #[inline]
    pub(crate) fn uninitialized(&mut self, kind: Kind, size: u64) -> Option<u64> {
        let address = self.allocate(kind, size)?;
        if self.filler != 0 {
            self.allocations[number(address)].bytes.fill(self.filler);
        }
        Some(address)
    }

    /// A new, uninitialized heap object at a multiple of `align`, at most [`Self::ALIGNMENT`].
    pub(crate) fn aligned(&mut self, size: u64, align: u64) -> Option<u64> {
        match &mut self.heap {
            Some(heap) => heap.allocate(size, align),
            None => self.uninitialized(Kind::Heap, size),
        }
    }

    /// A new object that holds `bytes`, and that the program cannot do without.
    pub(crate) fn intern(&mut self, kind: Kind, bytes: &[u8]) -> Result<u64, Stop> {
        let size = bytes.len() as u64;
        let address = self.allocate(kind, size).ok_or_else(|| Stop::out_of_memory(size))?;
        match self.heap {
            Some(_) => self.write(address, bytes)?,
            None => self.allocations[number(address)].bytes.copy_from_slice(bytes),
        }
        Ok(address)
    }

    /// An address for the imported object `name`, which nothing defines. Any access is unsupported.
    pub(crate) fn absent(&mut self, name: Name) -> Result<u64, Stop> {
        let address = self.intern(Kind::Global, &[])?;
        self.absent.insert(tag(address), name);
        Ok(address)
    }

    /// Ends the life of the object that [`allocate`](Self::allocate) put at `address`.
    pub(crate) fn release(&mut self, address: u64) {
        if let Some(heap) = &mut self.heap {
            return heap.release(address);
        }
        let object = &mut self.allocations[number(address)];
        self.live_bytes -= std::mem::take(&mut object.bytes).len() as u64;
        object.live = false;
        self.freed.push_back(number(address));
    }

    /// The size of the heap object that starts at `address`.
    pub(crate) fn heap_size(&self, address: u64) -> Result<u64, Stop> {
        if let Some(size) = self.heap.as_ref().and_then(|heap| heap.size(address)) {
            return Ok(size);
        }
        match self.find(address).filter(|_| offset(address) == 0) {
            Some(Allocation { kind: Kind::Heap, live: true, bytes, .. }) => Ok(bytes.len() as u64),
            Some(Allocation { kind: Kind::Heap, .. }) => {
                Err(Stop::undefined("memory is freed twice"))
            }
            _ => Err(Stop::undefined("free of a pointer that no allocation returned")),
        }
    }

    /// Releases the heap object at `address`, unless that is null.
    pub(crate) fn free(&mut self, address: u64) -> Result<(), Stop> {
        if address != 0 {
            self.heap_size(address)?;
            self.release(address);
        }
        Ok(())
    }

    /// Forbids writes to the object at `address` from now on.
    pub(crate) fn protect(&mut self, address: u64) {
        self.allocations[number(address)].kind = Kind::Constant;
    }

    /// The function that `address` points to.
    #[inline]
    pub fn function(&self, address: u64) -> Result<FuncId, Stop> {
        match self.find(address).map(|object| object.kind) {
            Some(Kind::Function(id)) if offset(address) == 0 => Ok(id),
            Some(Kind::Null) => (self.heap.as_ref().and_then(|heap| heap.linear.function(address)))
                .ok_or_else(|| Stop::undefined("call through a null pointer")),
            _ => Err(Stop::undefined("call through a pointer that is not to a function")),
        }
    }

    #[cold]
    #[inline(never)]
    fn fault(&self, access: &str, address: u64, size: u64) -> Stop {
        let Some(object) = self.find(address).filter(|_| self.heap.is_none() || address == 0)
        else {
            return Stop::undefined(format!("{access} through a pointer to no live object"));
        };
        if let Some(name) = self.absent.get(&object.tag) {
            return Stop::new(Cause::Unsupported, format!("the external object `{name}`"));
        }
        Stop::undefined(match (object.kind, object.live) {
            (Kind::Null, _) => format!("{access} through a null pointer"),
            (Kind::Function(_), _) => format!("{access} through a pointer to a function"),
            (Kind::Local, false) => format!("{access} of a local after its function returned"),
            (_, false) => format!("use after free: {access} of memory that was freed"),
            (Kind::Constant, _) if access == "write" => "write to a constant".into(),
            _ => format!(
                "out of bounds: {access} of {} at offset {} in an object of {}",
                counted(size as usize, "byte"),
                offset(address) as i32,
                counted(object.bytes.len(), "byte"),
            ),
        })
    }
}

#[inline(always)]
fn tag(address: u64) -> u32 {
    (address >> 32) as u32
}

#[inline(always)]
fn number(address: u64) -> usize {
    tag(address) as usize % (1 << NUMBER_BITS)
}

#[inline(always)]
fn offset(address: u64) -> usize {
    (address as u32).wrapping_sub(BIAS) as usize
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn memory_is_little_endian_bytes() {
        let mut memory = Memory::new();
        let object = memory.allocate(Kind::Heap, 8).unwrap();
        memory.store(object, Type::I32, 0x1234_f678).unwrap();
        assert_eq!(memory.load(object, Type::I8).unwrap(), 0x78);
        assert_eq!(memory.load(object + 1, Type::I8).unwrap() as i64, -10);
    }

    #[test]
    fn each_bad_access_says_what_was_wrong() {
        let mut memory = Memory::new();
        let [object, freed, constant] = [(); 3].map(|()| memory.allocate(Kind::Heap, 8).unwrap());
        memory.free(freed).unwrap();
        memory.protect(constant);
        let faults = [
            memory.load(0, Type::I8).unwrap_err(),
            memory.load(object + 5, Type::I32).unwrap_err(),
            memory.store(object - 4, Type::I32, 0).unwrap_err(),
            memory.load(freed, Type::I8).unwrap_err(),
            memory.store(constant, Type::I8, 0).unwrap_err(),
            memory.free(freed).unwrap_err(),
            memory.free(object + 1).unwrap_err(),
            memory.function(object).unwrap_err(),
        ];
        expect![[r#"
            read through a null pointer
            out of bounds: read of 4 bytes at offset 5 in an object of 8 bytes
            out of bounds: write of 4 bytes at offset -4 in an object of 8 bytes
            use after free: read of memory that was freed
            write to a constant
            memory is freed twice
            free of a pointer that no allocation returned
            call through a pointer that is not to a function"#]]
        .assert_eq(&faults.each_ref().map(Stop::message).join("\n"));
    }

    #[test]
    fn there_are_only_so_many_numbers() {
        let mut memory = Memory::new();
        let live = std::iter::from_fn(|| memory.allocate(Kind::Heap, 0)).count();
        assert_eq!(live, 16_777_215);
    }

    #[test]
    fn numbers_are_reused_and_stale_pointers_stay_dead() {
        let mut memory = Memory::new();
        let first = memory.allocate(Kind::Heap, 1).unwrap();
        memory.free(first).unwrap();
        for _ in 0..10 * QUARANTINE {
            let object = memory.allocate(Kind::Heap, 1).unwrap();
            assert!(memory.load(first, Type::I8).is_err());
            memory.free(object).unwrap();
        }
        assert!(memory.allocations.len() <= QUARANTINE + 1);
    }
}
