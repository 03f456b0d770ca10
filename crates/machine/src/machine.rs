//! The state of a running program, apart from its interpreter's own frames.

use altitude_base::{
    Declarations, FuncId, GlobalId, Linkage, Name, Param, Passing, Span, Symbol, Type,
};
use slotmap::SecondaryMap;

use crate::host::Profiler;
use crate::host_call::HostFunctions;
use crate::library::Library;
use crate::memory::Kind;
use crate::{Cause, Host, Linear, Memory, Stop};

/// How many calls may be in progress at once.
pub const MAX_CALL_DEPTH: usize = 1_000_000;

/// The most that the calls in progress may take together, for their registers and locals.
const STACK_CAPACITY: u64 = 1 << 30;

/// Memory, globals, the calls in progress, and the way to the [`Host`].
pub struct Machine<'a> {
    pub(crate) declarations: &'a Declarations,
    pub(crate) output: &'a mut dyn std::io::Write,
    pub(crate) name: String,
    pub(crate) args: Vec<String>,
    pub(crate) memory: Memory,
    pub(crate) library: Library<'a>,
    pub(crate) host_functions: HostFunctions<'a>,
    functions: SecondaryMap<FuncId, u64>,
    globals: SecondaryMap<GlobalId, u64>,
    calls: Vec<Activation>,
    /// The objects that die with their calls.
    locals: Vec<u64>,
    /// The objects that the calls have added to their frames as they ran, each with its size.
    growths: Vec<(u64, u64)>,
    stack_bytes: u64,
    pub(crate) steps: u64,
    fuel: u64,
    traps_on_overflow: bool,
    profiler: Option<Profiler<'a>>,
}

struct Activation {
    function: FuncId,
    site: Span,
    /// The lengths of `locals` and `growths`, and `stack_bytes`, before the call.
    locals: usize,
    growths: usize,
    stack_bytes: u64,
}

impl<'a> Machine<'a> {
    /// A machine with the globals of `declarations`, which must have been verified.
    pub fn new<'h: 'a>(declarations: &'a Declarations, host: Host<'h>) -> Result<Self, Stop> {
        // Only a real linker knows whether the system's libraries define it.
        if let Some(weak) = declarations.symbols().find(|&symbol| declarations.may_be_null(symbol))
        {
            let message = format!("the weak import `{}`", declarations.name(weak));
            return Err(Stop::new(Cause::Unsupported, message).at(declarations.span(weak)));
        }
        let mut memory = Memory::new();
        memory.set_filler(host.filler)?;
        let mut machine = Self::empty(declarations, host, memory)?;
        for (id, _) in declarations.functions() {
            let address = machine.allocate(Kind::Function(id), 0)?;
            machine.functions.insert(id, address);
        }
        for (id, global) in declarations.globals() {
            let address = match (global.linkage(), machine.library.object(global.name())) {
                (Linkage::Import, Some(address)) => Ok(address),
                (Linkage::Import, None) => machine.memory.absent(global.name().clone()),
                _ => machine.allocate(Kind::Global, global.size()),
            };
            machine.globals.insert(id, address.map_err(|stop| stop.at(global.span()))?);
        }
        for (symbol, alias) in declarations.aliases() {
            let address = machine.address(alias.target());
            match symbol {
                Symbol::Function(id) => machine.functions.insert(id, address),
                Symbol::Global(id) => machine.globals.insert(id, address),
            };
        }
        for (id, global) in declarations.globals() {
            if global.linkage() == Linkage::Import {
                continue;
            }
            let address = machine.globals[id];
            machine.memory.write(address, global.bytes())?;
            for relocation in global.relocations() {
                let value =
                    machine.address(relocation.target()).wrapping_add_signed(relocation.addend());
                machine.memory.store(address + relocation.offset(), Type::Ptr, value)?;
            }
            if global.is_read_only() {
                machine.memory.protect(address);
            }
        }
        Ok(machine)
    }

    /// A machine that is only the library of a program that another engine executes. That program's
    /// objects are in `linear` already, and the library may allocate from `heap` on.
    pub fn over<'h: 'a>(
        declarations: &'a Declarations,
        host: Host<'h>,
        linear: impl Linear,
        heap: u64,
    ) -> Result<Self, Stop> {
        Self::empty(declarations, host, Memory::over(linear, heap))
    }

    fn empty<'h: 'a>(
        declarations: &'a Declarations,
        host: Host<'h>,
        mut memory: Memory,
    ) -> Result<Self, Stop> {
        let Host {
            output,
            input,
            errors,
            name,
            args,
            fuel,
            traps_on_overflow,
            profiler,
            functions,
            ..
        } = host;
        Ok(Self {
            declarations,
            output,
            name,
            args,
            library: Library::new(&mut memory, input, errors)?,
            host_functions: functions,
            memory,
            functions: SecondaryMap::new(),
            globals: SecondaryMap::new(),
            calls: Vec::new(),
            locals: Vec::new(),
            growths: Vec::new(),
            stack_bytes: 0,
            steps: 0,
            fuel,
            traps_on_overflow,
            profiler,
        })
    }

    /// Puts at `address` what the library's object for the imported `global` starts with.
    pub fn copy_import(&mut self, global: GlobalId, address: u64) -> Result<(), Stop> {
        let global = self.declarations.global(global);
        let object = self.library.object(global.name()).ok_or_else(|| {
            let message = format!("the external object `{}`", global.name());
            Stop::new(Cause::Unsupported, message).at(global.span())
        })?;
        // All that it has are pointers.
        self.memory.copy(address, object, Type::Ptr.size().into())
    }

    /// The memory.
    #[inline(always)]
    pub fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    /// The address of a function or a global.
    #[inline]
    pub fn address(&self, symbol: Symbol) -> u64 {
        match symbol {
            Symbol::Function(id) => self.functions[id],
            Symbol::Global(id) => self.globals[id],
        }
    }

    /// Whether arithmetic that is marked as never overflowing is to be checked.
    #[inline]
    pub fn traps_on_overflow(&self) -> bool {
        self.traps_on_overflow
    }

    /// What an undefined value of type `ty` is in this run, as a word.
    #[inline]
    pub fn undefined(&self, ty: Type) -> u64 {
        self.memory.undefined(ty)
    }

    /// Counts `steps` against the fuel.
    #[inline(always)]
    pub fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        self.steps += steps;
        if self.steps > self.fuel {
            return Err(self.out_of_fuel());
        }
        Ok(())
    }

    /// Tells the host's profiler, if there is one, how often each block of `function` was entered.
    pub fn profile(&mut self, function: FuncId, counts: impl FnOnce() -> Vec<u64>) {
        if let Some(profiler) = &mut self.profiler {
            profiler(function, counts());
        }
    }

    #[cold]
    fn out_of_fuel(&self) -> Stop {
        Stop::new(Cause::OutOfFuel, format!("out of fuel after {} steps", self.fuel))
    }

    /// Begins a call from `site`, for which the interpreter needs `registers` words of its own.
    ///
    /// `args` become what the parameters of `callee` hold. They are made to fit even if the call
    /// went through a pointer of another type, and an aggregate passed by value is copied.
    /// `passed`, from the call's own signature, tells which of the extra arguments of a variadic
    /// callee are aggregates. It may be empty if none is.
    #[inline]
    pub fn enter(
        &mut self,
        callee: FuncId,
        args: &mut Vec<u64>,
        passed: &[Param],
        registers: usize,
        site: Span,
    ) -> Result<(), Stop> {
        if self.calls.len() == MAX_CALL_DEPTH {
            return Err(Stop::exhausted(format!(
                "stack overflow: calls nest {MAX_CALL_DEPTH} deep"
            )));
        }
        let (locals, growths, stack_bytes) =
            (self.locals.len(), self.growths.len(), self.stack_bytes);
        self.grow_stack(8 * registers as u64)?;
        self.calls.push(Activation { function: callee, site, locals, growths, stack_bytes });

        let signature = self.declarations.function(callee).signature();
        let params = signature.params();
        if let Some(fixed) = signature.fixed() {
            self.spill(args, passed, fixed)?;
        }
        args.resize(params.len(), 0);
        for (arg, param) in args.iter_mut().zip(params) {
            *arg = param.ty().wrap(*arg);
            if let Passing::ByValue(aggregate) = param.passing() {
                let copy = self.local(aggregate.size())?;
                self.memory.copy(copy, *arg, aggregate.size())?;
                *arg = copy;
            }
        }
        Ok(())
    }

    /// As [`enter`](Self::enter), for a tail call, which ends the current call too. The locals of that
    /// live until the arguments have been copied.
    #[doc(hidden)]
    pub fn enter_instead(
        &mut self,
        callee: FuncId,
        args: &mut Vec<u64>,
        passed: &[Param],
        registers: usize,
    ) -> Result<(), Stop> {
        let caller = self.calls.pop().expect("a call makes the tail call");
        let mut dying = self.locals.split_off(caller.locals);
        dying.extend(self.growths.drain(caller.growths..).map(|(address, _)| address));
        self.stack_bytes = caller.stack_bytes;
        self.enter(callee, args, passed, registers, caller.site)?;
        dying.into_iter().for_each(|address| self.memory.release(address));
        Ok(())
    }

    /// Where the extra arguments of the current call are, if it is variadic: in its first local.
    pub(crate) fn spilled(&self) -> Option<u64> {
        let call = self.calls.last()?;
        self.declarations.function(call.function).signature().fixed()?;
        Some(self.locals[call.locals])
    }

    /// A new, uninitialized object of `size` bytes that lives until the current call ends.
    pub fn local(&mut self, size: u64) -> Result<u64, Stop> {
        self.grow_stack(size)?;
        let address = self.uninitialized(Kind::Local, size)?;
        self.locals.push(address);
        Ok(address)
    }

    /// As [`local`](Self::local), but [`restore_stack`](Self::restore_stack) can release it sooner.
    pub(crate) fn grow_frame(&mut self, size: u64) -> Result<u64, Stop> {
        self.grow_stack(size)?;
        let address = self.uninitialized(Kind::Local, size)?;
        self.growths.push((address, size));
        Ok(address)
    }

    pub(crate) fn stack_mark(&self) -> u64 {
        self.growths.len() as u64
    }

    /// Releases what the current frame has grown by since it had `mark`.
    pub(crate) fn restore_stack(&mut self, mark: u64) -> Result<(), Stop> {
        let lowest = self.calls.last().map_or(0, |call| call.growths as u64);
        if !(lowest..=self.stack_mark()).contains(&mark) {
            return Err(Stop::undefined(
                "the stack is restored to a mark that is not in this call",
            ));
        }
        self.release_growths(mark as usize);
        Ok(())
    }

    fn release_growths(&mut self, kept: usize) {
        for (address, size) in self.growths.drain(kept..) {
            self.stack_bytes -= size;
            self.memory.release(address);
        }
    }

    /// Ends the current call, and releases its locals.
    #[inline]
    pub fn leave(&mut self) {
        let Some(call) = self.calls.pop() else { return };
        if self.growths.len() > call.growths {
            self.release_growths(call.growths);
        }
        self.stack_bytes = call.stack_bytes;
        for address in self.locals.drain(call.locals..) {
            self.memory.release(address);
        }
    }

    #[inline]
    fn grow_stack(&mut self, bytes: u64) -> Result<(), Stop> {
        self.stack_bytes = self.stack_bytes.saturating_add(bytes);
        if self.stack_bytes > STACK_CAPACITY {
            return Err(Stop::exhausted(
                "stack overflow: the calls in progress need more than 1 GiB",
            ));
        }
        Ok(())
    }

    pub(crate) fn allocate(&mut self, kind: Kind, size: u64) -> Result<u64, Stop> {
        self.memory.allocate(kind, size).ok_or_else(|| Stop::out_of_memory(size))
    }

    pub(crate) fn uninitialized(&mut self, kind: Kind, size: u64) -> Result<u64, Stop> {
        self.memory.uninitialized(kind, size).ok_or_else(|| Stop::out_of_memory(size))
    }

    /// The calls in progress, innermost first.
    pub(crate) fn backtrace(&self) -> Vec<(Name, Span)> {
        let name = |call: &Activation| self.declarations.function(call.function).name().clone();
        self.calls.iter().rev().map(|call| (name(call), call.site)).collect()
    }
}
