//! The border between Rust and generated code, on either [back end](crate::backend).
//!
//! Generated code touches only this memory, each part under the stated rule:
//!
//! - the [`Registers`] of its call;
//! - the key, within `key_words`, which [`Code::run`] checks;
//! - the tape, within the node at `cursor`, and it asks for room once `cursor` passes `limit`;
//! - the heap, through handles that the runtime gave out for a value of the static type, at
//!   indexes checked against the stored length;
//! - the call sites' caches, from a key's home up to an empty entry, of which the last is one, and
//!   never after a request without reading the directory again.
#![allow(unsafe_code)]

use bestchance_lang::program::RuleId;
use bestchance_lang::{Fault, FaultKind};
use bestchance_solver::{Halt, NodeId, Tape};

use crate::backend::Executable;
use crate::ir::View;
use crate::meter::{Meter, WideRoll};
use crate::runtime::{FUEL, Runtime, Service, Site};

/// What generated code reads and writes directly. Addresses are 64-bit words too, on any machine.
#[repr(C)]
pub struct Registers {
    pub key: u64,
    /// The next node of the tape.
    pub cursor: u64,
    /// The last place for `cursor` that leaves room for two nodes.
    pub limit: u64,
    pub heap: u64,
    /// The directory of the call sites' caches.
    pub caches: u64,
    /// Loop steps and calls left before the next look at the clock.
    pub fuel: i64,
    /// Not 0 once a request has failed. Every function then returns at once.
    pub failed: u64,
    /// Not 0 when notes are wanted.
    pub describing: u64,
    /// Not 0 when the final fields of endings are to be worked out.
    pub final_fields: u64,
    /// For how many positions of the row the turn is known to be the same. It only falls.
    pub run: u64,
    /// Not 0 once a roll that drifts has been written.
    pub drifts: u64,
}

/// `pointer` as generated code holds it.
#[inline]
fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

/// One run of a turn. Generated code holds a pointer to it, and so to its first field.
#[repr(C)]
pub struct Call<'a> {
    registers: Registers,
    runtime: &'a mut Runtime,
    sites: &'a [Site],
    meter: &'a mut Meter,
    key: &'a [u64],
    tape: &'a mut Tape,
    /// Where the tape's words were when `cursor` was last set.
    tape_base: u64,
    halt: Option<Box<Halt<Fault>>>,
}

impl Call<'_> {
    /// Points the registers at the tape, which has room for two more nodes.
    #[inline]
    fn lend_tape(&mut self) {
        let (end, stride) = (self.tape.end().0, self.tape.stride());
        let room = self.tape.room();
        let base = room.as_mut_ptr();
        self.tape_base = address(base);
        self.registers.cursor = address(base.wrapping_add(end));
        self.registers.limit = address(base.wrapping_add(room.len() - 2 * stride));
    }

    /// Tells the tape what generated code has written.
    #[inline]
    fn reclaim_tape(&mut self) {
        let bytes = (self.registers.cursor - self.tape_base) as usize;
        self.tape.set_end(NodeId(bytes / size_of::<u64>()));
    }

    fn serve(&mut self, number: usize, words: [u64; 3]) -> u64 {
        let (site, steps) = (&self.sites[number], self.runtime.steps);
        let result = match &site.service {
            Service::Tape(service) => {
                self.reclaim_tape();
                let result = self.runtime.serve_on_tape(service, words[0], self.key, self.tape);
                self.lend_tape();
                result
            }
            service => self.runtime.serve(number, service, words),
        };
        self.registers.heap = address(self.runtime.heap.base());
        self.meter.sites[number].1 += self.runtime.steps - steps;
        result.unwrap_or_else(|halt| {
            if let (Halt::Limit(_), Some((site, outcomes))) =
                (&halt, self.runtime.largest_unfinished(number))
            {
                self.meter.note(WideRoll {
                    span: self.sites[site].span,
                    outcomes,
                    together: outcomes,
                });
            }
            self.registers.failed = 1;
            self.halt = Some(Box::new(match halt {
                Halt::Fault(kind) => Halt::Fault(kind.at(site.span)),
                Halt::Limit(limit) => Halt::Limit(limit),
            }));
            0
        })
    }
}

/// The one function that generated code calls.
///
/// # Safety
///
/// `call` is the address that [`Code::run`] gave to the code that is running.
unsafe extern "C" fn request(call: u64, site: u64, a: u64, b: u64, c: u64) -> u64 {
    let call = std::ptr::with_exposed_provenance_mut::<Call>(call as usize);
    // SAFETY: the call outlives the generated code's run, and that code waits for this function,
    // which never runs generated code itself. So this is the only live reference.
    unsafe { &mut *call }.serve(site as usize, [a, b, c])
}

/// The address at which generated code finds [`request`].
pub fn request_address() -> u64 {
    request as *const () as u64
}

type Entry = unsafe extern "C" fn(u64) -> u64;

/// A compiled program, with the runtime whose constants, caches and layout it was built for.
pub struct Code {
    entries: Vec<[Entry; 3]>,
    sites: Vec<Site>,
    runtime: Runtime,
    /// After a fault: for how many positions of the row the turn has it.
    pub faulty_run: u64,
    pub meter: Meter,
    _executable: Executable,
}

impl Code {
    /// Takes over an `executable` whose `entries` are the turn of each rule, in each [`View`].
    pub fn new(
        (executable, entries): (Executable, Vec<*const u8>),
        sites: Vec<Site>,
        (mut runtime, meter): (Runtime, Meter),
    ) -> Self {
        // SAFETY: a turn is declared with one word in and one word out, in the platform's C
        // calling convention. It stays valid for as long as the executable is kept.
        let entry = |function| unsafe { std::mem::transmute::<*const u8, Entry>(function) };
        let entries = entries.as_chunks().0.iter().map(|it| it.map(entry)).collect();
        runtime.heap.keep_all();
        Self { entries, sites, runtime, faulty_run: 1, meter, _executable: executable }
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Allows about this many more `steps` of work, or any number.
    pub fn allow(&mut self, steps: Option<u64>) {
        self.runtime.allow(steps);
    }

    pub fn stop_at_warnings(&mut self, stops: bool) {
        self.runtime.stops_at_warnings = stops;
    }

    pub fn work_out_final_fields(&mut self, does: bool) {
        self.runtime.works_out_final_fields = does;
    }

    pub fn take_notes(&mut self, notes: &mut Vec<crate::runtime::Note>) {
        self.runtime.take_notes(notes);
    }

    /// Appends the turn at `key` to `tape`, and returns its run. After a failure the tape holds
    /// the part before it.
    #[inline]
    pub fn run(
        &mut self,
        key: &[u64],
        tape: &mut Tape,
        view: View,
        describing: bool,
    ) -> Result<u64, Halt<Fault>> {
        let key_words = self.runtime.layout.key_words;
        assert!(key.len() == key_words && tape.stride() == Tape::PAYLOAD + key_words);
        let RuleId(rule) = self.runtime.layout.rule_of(key);
        tape.make_room()?;
        self.runtime.trim_caches();
        let registers = Registers {
            key: address(key.as_ptr()),
            cursor: 0,
            limit: 0,
            heap: address(self.runtime.heap.base()),
            caches: address(self.runtime.caches.directory()),
            fuel: FUEL,
            failed: 0,
            describing: describing.into(),
            final_fields: self.runtime.works_out_final_fields.into(),
            run: u64::MAX,
            drifts: 0,
        };
        let (runtime, sites, meter, first) =
            (&mut self.runtime, &self.sites[..], &mut self.meter, tape.end());
        let mut call =
            Call { registers, runtime, sites, meter, key, tape, tape_base: 0, halt: None };
        call.lend_tape();
        // SAFETY: the code was generated for this runtime and these sites, the key and the tape
        // have its sizes, and it keeps to the rules at the top of this file.
        unsafe { self.entries[rule][view as usize](address(&raw mut call)) };
        call.reclaim_tape();
        call.tape.has_drift = call.registers.drifts != 0;
        let words = call.tape.end().0 - first.0;
        call.meter.turns += 1;
        call.meter.rules[rule].1 += words as u64;
        if words > call.meter.wide_words && view != View::Named {
            call.meter.look_into(call.tape, first);
        }
        let Some(halt) = call.halt else { return Ok(call.registers.run) };
        // A sum that overflows may not at the next position, and has not shortened the run.
        let overflows = matches!(*halt, Halt::Fault(Fault { kind: FaultKind::Overflow, .. }));
        self.faulty_run = if overflows { 1 } else { call.registers.run };
        self.runtime.abandon_turn();
        Err(*halt)
    }
}
