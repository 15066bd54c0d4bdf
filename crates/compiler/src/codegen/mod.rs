//! From the IR to Cranelift functions.
//!
//! Each rule becomes a function that writes its turn: a roll or a `choose` is a loop whose body is
//! the rest of the turn. Whatever rolls out of line (a function, a generator's body, one branch of
//! an `if` expression) becomes a function that yields its distribution, merged and remembered.

mod bounds;
mod cache;
mod chance;
mod condition;
mod counts;
mod emitter;
mod expression;
mod function;
mod generator;
mod grid;
mod integer;
mod iteration;
mod mask;
mod odds;
mod position;
mod sequence;
mod sliding;
mod successor;
mod turn;
mod value;
mod variable;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use bestchance_lang::program::{FunctionId, RuleId};
use bestchance_lang::{Diagnostic, Span, Value};
use bestchance_solver::{Budget, Halt};
use cranelift_codegen::Context;
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::FuncId;

use self::cache::CallKind;
use self::emitter::Emitter;
use self::function::{Body, Job};
use crate::backend::{self, Module, Refusal};
use crate::ir::{Program, Rule, View};
use crate::layout::Layout;
use crate::meter::Meter;
use crate::native::Code;
use crate::runtime::{Runtime, Site};

/// The most instructions in one native function, and in all. Register allocation cannot be
/// interrupted, and its time and memory grow faster than the function does.
const MOST_INSTRUCTIONS: usize = 400_000;
const MOST_INSTRUCTIONS_IN_ALL: usize = 4_000_000;
/// About what Cranelift needs for an instruction while it compiles.
const BYTES_PER_INSTRUCTION: usize = 1000;

type Compiling<T> = Result<T, Halt<Diagnostic>>;

/// What the functions of one program share while they are generated.
struct Unit<'p> {
    program: &'p Program,
    layout: Arc<Layout>,
    module: Module,
    runtime: Runtime,
    sites: Vec<Site>,
    /// The place of each roll that writes a node, by the tag of that.
    rolls: Vec<Span>,
    jobs: VecDeque<Job<'p>>,
    /// The author's functions that have native functions of their own.
    functions: HashMap<FunctionId, FuncId>,
    /// Those of them that always give a short sequence of one length, and that length.
    result_lengths: HashMap<FunctionId, usize>,
    /// The cache that all calls of one kind share.
    call_caches: HashMap<CallKind, usize>,
    /// The handles of compound literals, by the address of their items.
    literals: HashMap<*const Value, u64>,
    instructions: usize,
    /// The first reason to give up. Generation goes on to the end of the function regardless.
    halt: Option<Halt<Diagnostic>>,
}

fn backend_error(refusal: Refusal) -> Halt<Diagnostic> {
    match refusal {
        Refusal::TooLarge => too_large(),
        Refusal::Other(why) => {
            Halt::Fault(Diagnostic::new(format!("cannot generate code for this machine: {why}")))
        }
    }
}

fn too_large() -> Halt<Diagnostic> {
    let error = Diagnostic::new("these rules are too large to compile");
    Halt::Fault(error.help("move data into constants, and split long positions").limit())
}

pub fn compile(program: &Program, budget: &Budget) -> Compiling<Code> {
    let layout = Arc::new(Layout::new(program));
    let mut unit = Unit {
        program,
        module: Module::new().map_err(backend_error)?,
        runtime: Runtime::new(layout.clone(), budget),
        layout,
        sites: Vec::new(),
        rolls: Vec::new(),
        jobs: VecDeque::new(),
        functions: HashMap::new(),
        result_lengths: HashMap::new(),
        call_caches: HashMap::new(),
        literals: HashMap::new(),
        instructions: 0,
        halt: None,
    };
    let turns =
        Vec::from_iter((0..).zip(&program.rules).map(|(id, it)| unit.turns(RuleId(id), it)));
    let mut workspace = workspace();
    while let Some(job) = unit.jobs.pop_front() {
        unit.define(job, &mut workspace)?;
    }
    let executable = unit.module.finish(turns.as_flattened()).map_err(backend_error)?;
    let (rules, sites) = (program.rules.iter(), unit.sites.iter());
    let meter = Meter::new(rules.map(|it| it.span), sites.map(|it| it.span), unit.rolls);
    Ok(Code::new(executable, unit.sites, (unit.runtime, meter)))
}

/// What Cranelift reuses from one function to the next.
type Workspace = Box<(Context, FunctionBuilderContext)>;

fn workspace() -> Workspace {
    Box::new((Context::new(), FunctionBuilderContext::new()))
}

impl<'p> Unit<'p> {
    /// Declares the function for each [`View`] of `rule`.
    fn turns(&mut self, id: RuleId, rule: &'p Rule) -> [FuncId; 3] {
        let mut declare = |body| self.declare(&rule.locals, Vec::new(), Body::Turn(id, body));
        let usual = declare(&rule.body);
        [View::Named, View::Merged, View::Shortened]
            .map(|it| rule.variant(it).map_or(usual, &mut declare))
    }

    /// Generates and compiles the function for `job`.
    fn define(&mut self, job: Job<'p>, workspace: &mut Workspace) -> Compiling<()> {
        let (id, (context, builder_context)) = (job.id, &mut **workspace);
        self.runtime.budget().check_time()?;
        context.func.signature = backend::signature(self.module.target(), job.words());
        Emitter::emit(self, job, &mut context.func, builder_context);
        let instructions = context.func.dfg.num_insts() + context.func.signature.params.len();
        self.instructions += instructions;
        if instructions > MOST_INSTRUCTIONS || self.instructions > MOST_INSTRUCTIONS_IN_ALL {
            return Err(too_large());
        }
        self.halt.take().map_or(Ok(()), Err)?;
        let mut working_memory = self.runtime.budget().account();
        working_memory.charge(instructions * BYTES_PER_INSTRUCTION)?;
        self.module.define(id, context).map_err(backend_error)?;
        context.clear();
        Ok(())
    }
}
