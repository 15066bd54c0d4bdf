//! The state of one function being generated, and the small pieces of code that all parts use.

use std::collections::HashMap;
use std::mem::offset_of;

use bestchance_lang::Span;
use bestchance_lang::program::LocalId;
use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, MemFlagsData, SigRef, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::FuncId;

use super::Unit;
use super::bounds::Bounds;
use super::function::Job;
use super::value::{Form, Word};
use crate::backend;
use crate::ir::Local;
use crate::layout::Slot;
use crate::native::{Registers, request_address};
use crate::runtime::{FUEL, Service, Site};

/// Inlining and unrolling stop at these sizes of the function and of the program, in instructions.
const ROOMY_FUNCTION: usize = 6_000;
const ROOMY_PROGRAM: usize = 100_000;

/// The locals of a rule or of a function.
pub struct Frame<'p> {
    pub declared: &'p [Local],
    pub values: HashMap<LocalId, Form>,
}

pub struct Emitter<'u, 'p> {
    pub unit: &'u mut Unit<'p>,
    pub builder: FunctionBuilder<'u>,
    pub frame: Frame<'p>,
    /// In a turn: where to go once the tree being written is complete. Each roll and move makes it
    /// the next round of its own loop. Outside turns it is `None`, and a roll is a single draw.
    pub done: Option<Block>,
    /// Where its function or rule is written. That stands for any request with no place of its own.
    span: Span,
    /// How many loops of this function stand around the code being generated.
    pub open_loops: usize,
    pub bounds: SecondaryMap<ir::Value, Bounds>,
    /// For each value that was read from the key: the word that held it, and its slot there.
    pub origins: HashMap<ir::Value, (ir::Value, Slot)>,
    /// Returns from the function, with nothing that the caller uses.
    pub exit: Block,
    /// Takes a site and two words, makes that request, which fails, and exits.
    failure: Block,
    /// The pointer to the [`Registers`].
    call: ir::Value,
    request_signature: SigRef,
}

impl<'u, 'p> Emitter<'u, 'p> {
    /// Generates the function for `job`, whose signature `function` has already.
    pub fn emit(
        unit: &'u mut Unit<'p>,
        job: Job<'p>,
        function: &'u mut ir::Function,
        context: &'u mut FunctionBuilderContext,
    ) {
        let mut builder = FunctionBuilder::new(function, context);
        let [entry, exit, failure] = [(); 3].map(|()| builder.create_block());
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let parameters = builder.block_params(entry).to_vec();
        let request_signature =
            builder.import_signature(backend::signature(unit.module.target(), 4));
        let frame = Frame { declared: job.locals, values: HashMap::new() };
        let call = parameters[0];
        let mut this = Self {
            unit,
            builder,
            frame,
            done: None,
            span: job.span,
            open_loops: 0,
            bounds: SecondaryMap::new(),
            origins: HashMap::new(),
            exit,
            failure,
            call,
            request_signature,
        };
        let words = [(); 3].map(|()| this.builder.append_block_param(failure, types::I64));
        this.job(job, &parameters[1..]);

        this.builder.set_cold_block(failure);
        this.builder.switch_to_block(failure);
        this.call_runtime([words[0], words[1], words[2], words[2]]);
        this.jump(exit);
        this.builder.switch_to_block(exit);
        let nothing = this.constant(0);
        this.builder.ins().return_(&[nothing]);
        this.builder.seal_all_blocks();
        this.builder.finalize(this.unit.module.target());
    }

    /// Whether the code is still small enough to trade size for speed.
    pub fn is_roomy(&self) -> bool {
        let instructions = self.builder.func.dfg.num_insts();
        instructions < ROOMY_FUNCTION && self.unit.instructions + instructions < ROOMY_PROGRAM
    }

    pub fn constant(&mut self, word: u64) -> ir::Value {
        let value = self.builder.ins().iconst(types::I64, word as i64);
        self.bounded(value, Bounds::new(word as i64, word as i64))
    }

    /// The word in a register, where it is the same over the whole run.
    pub fn value(&mut self, word: Word) -> ir::Value {
        match word {
            Word::Known(word) => self.constant(word),
            Word::Live(value) => value,
            Word::Sliding([value, slope]) => {
                self.end_run_if(slope);
                value
            }
        }
    }

    /// The word `index` words after `address`.
    pub fn load(&mut self, address: ir::Value, index: usize) -> ir::Value {
        self.builder.ins().load(types::I64, MemFlagsData::trusted(), address, 8 * index as i32)
    }

    pub fn store(&mut self, value: ir::Value, address: ir::Value, index: usize) {
        self.builder.ins().store(MemFlagsData::trusted(), value, address, 8 * index as i32);
    }

    /// The address `words` words after `base`.
    pub fn offset(&mut self, base: ir::Value, words: ir::Value) -> ir::Value {
        let bytes = self.builder.ins().ishl_imm_u(words, 3);
        self.builder.ins().iadd(base, bytes)
    }

    /// The register at this byte offset in [`Registers`].
    pub fn register(&mut self, offset: usize) -> ir::Value {
        self.load(self.call, offset / 8)
    }

    pub fn set_register(&mut self, offset: usize, value: ir::Value) {
        self.store(value, self.call, offset / 8);
    }

    /// The address of the length of a heap value. Any request may move the heap.
    pub fn heap_address(&mut self, handle: ir::Value) -> ir::Value {
        let heap = self.register(offset_of!(Registers, heap));
        self.offset(heap, handle)
    }

    pub fn jump(&mut self, target: Block) {
        self.builder.ins().jump(target, &[]);
    }

    /// Goes to `target` if `condition` is not 0, and on otherwise.
    pub fn leave_if(&mut self, condition: ir::Value, target: Block) {
        let onward = self.builder.create_block();
        self.builder.ins().brif(condition, target, &[], onward, &[]);
        self.builder.switch_to_block(onward);
    }

    /// Goes to `target` if `condition` is 0, and on otherwise.
    pub fn leave_unless(&mut self, condition: ir::Value, target: Block) {
        let onward = self.builder.create_block();
        self.builder.ins().brif(condition, onward, &[], target, &[]);
        self.builder.switch_to_block(onward);
    }

    /// Runs the code of `rare`, kept out of the way, if `condition` is not 0.
    pub fn rarely(&mut self, condition: ir::Value, rare: impl FnOnce(&mut Self)) {
        let [aside, onward] = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().brif(condition, aside, &[], onward, &[]);
        self.builder.switch_to_block(aside);
        let first_inside = self.builder.func.dfg.num_blocks();
        rare(self);
        self.jump(onward);
        let inside = (first_inside..self.builder.func.dfg.num_blocks()).map(Block::new);
        inside.chain([aside]).for_each(|block| self.builder.set_cold_block(block));
        self.builder.switch_to_block(onward);
    }

    /// `usual`, unless `condition` is not 0: then what the code of `rare` gives.
    pub fn rarely_instead(
        &mut self,
        usual: ir::Value,
        condition: ir::Value,
        rare: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let result = self.builder.declare_var(types::I64);
        self.builder.def_var(result, usual);
        self.rarely(condition, |this| {
            let value = rare(this);
            this.builder.def_var(result, value);
        });
        self.builder.use_var(result)
    }

    fn site(&mut self, service: Service, span: Span) -> ir::Value {
        let span = if span == Span::default() { self.span } else { span };
        self.unit.sites.push(Site { service, span });
        self.constant(self.unit.sites.len() as u64 - 1)
    }

    fn call_runtime(&mut self, [site, a, b, c]: [ir::Value; 4]) -> ir::Value {
        let address = self.constant(request_address());
        let arguments = [self.call, site, a, b, c];
        let call = self.builder.ins().call_indirect(self.request_signature, address, &arguments);
        self.builder.inst_results(call)[0]
    }

    fn exit_if_failed(&mut self) {
        let failed = self.register(offset_of!(Registers, failed));
        self.leave_if(failed, self.exit);
    }

    /// Asks the runtime, with up to three words.
    pub fn request(&mut self, service: Service, span: Span, words: &[Word]) -> ir::Value {
        let site = self.site(service, span);
        let [a, b, c] = [0, 1, 2].map(|i| self.value(*words.get(i).unwrap_or(&Word::Known(0))));
        let result = self.call_runtime([site, a, b, c]);
        self.exit_if_failed();
        result
    }

    /// As [`request`](Self::request), but answered now if the words are known. One that fails is
    /// left for the running code, since play may never reach it.
    pub fn fold(&mut self, service: Service, span: Span, words: &[Word]) -> Word {
        let known = [0, 1, 2].map(|i| words.get(i).map_or(Some(0), |word| word.known()));
        if let ([Some(a), Some(b), Some(c)], None) = (known, &self.unit.halt) {
            match self.unit.runtime.serve(0, &service, [a, b, c]) {
                Ok(result) => return Word::Known(result),
                Err(_) => {
                    self.unit.runtime.abandon_turn();
                    // Each further try could do much work before it looked at the clock.
                    self.unit.halt = self.unit.runtime.budget().check_time().err().map(Into::into);
                }
            }
        }
        Word::Live(self.request(service, span, words))
    }

    /// Makes a request that fails, with up to two words, if `condition` is not 0.
    pub fn fail_if(&mut self, condition: ir::Value, service: Service, span: Span, words: &[Word]) {
        let [aside, onward] = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().brif(condition, aside, &[], onward, &[]);
        self.builder.set_cold_block(aside);
        self.builder.switch_to_block(aside);
        let site = self.site(service, span);
        let [a, b] = [0, 1].map(|i| self.value(*words.get(i).unwrap_or(&Word::Known(0))));
        self.builder.ins().jump(self.failure, &[site, a, b].map(BlockArg::Value));
        self.builder.switch_to_block(onward);
    }

    /// Calls another generated function.
    pub fn call(&mut self, id: FuncId, words: &[ir::Value]) -> ir::Value {
        let callee = backend::import(self.builder.func, self.unit.module.target(), id, words.len());
        let call = self.builder.ins().call(callee, &[&[self.call], words].concat());
        let result = self.builder.inst_results(call)[0];
        self.exit_if_failed();
        result
    }

    /// Counts the steps of a loop, or one call, so that no code outruns the time limit.
    pub fn tick(&mut self, steps: Word) {
        let steps = self.value(steps);
        let fuel = self.register(offset_of!(Registers, fuel));
        let left = self.builder.ins().isub(fuel, steps);
        self.set_register(offset_of!(Registers, fuel), left);
        let spent = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
        self.rarely(spent, |this| {
            let full = this.constant(FUEL as u64);
            this.set_register(offset_of!(Registers, fuel), full);
            this.request(Service::Poll, Span::default(), &[]);
        });
    }
}
