//! A WebAssembly module, which the host compiles. It shares this program's memory and table, so
//! addresses and pointers to functions mean the same on both sides.

mod instructions;
mod locals;
mod structure;

use std::collections::BTreeSet;

use bestchance_platform::Instance;
use cranelift_codegen::Context;
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_module::FuncId;
use target_lexicon::PointerWidth;
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection, MemoryType,
    RefType, TableType, TypeSection, ValType,
};

use self::instructions::Encoder;
use self::locals::Locals;
use super::Refusal;

/// The limits that all browsers have agreed on.
const MOST_PARAMETERS: usize = 1000;
const MOST_LOCALS: u32 = 50_000;
const MOST_FUNCTION_BYTES: usize = 7_654_321;
/// The parameters of a request to the runtime.
const REQUEST_PARAMETERS: usize = 5;

#[derive(Default)]
pub struct Module {
    /// The number of parameters of each function, and its body once it is defined.
    functions: Vec<(usize, Option<Function>)>,
    /// The stack slots. No function calls itself, so each has one place for good.
    slots: Vec<Vec<u64>>,
}

/// A finished module, which must be kept while its entries are in use.
pub struct Executable {
    _instance: Instance,
    _slots: Vec<Vec<u64>>,
}

impl Module {
    pub fn new() -> Result<Self, Refusal> {
        Ok(Self::default())
    }

    pub fn target(&mut self) -> TargetFrontendConfig {
        let (default_call_conv, pointer_width) = (CallConv::Fast, PointerWidth::U64);
        TargetFrontendConfig { default_call_conv, pointer_width, page_size_align_log2: 16 }
    }

    /// A new function that takes this many `words`, and must be defined.
    pub fn declare(&mut self, words: usize) -> FuncId {
        self.functions.push((1 + words, None));
        FuncId::from_u32(self.functions.len() as u32 - 1)
    }

    pub fn define(&mut self, id: FuncId, context: &mut Context) -> Result<(), Refusal> {
        context.func.dfg.resolve_all_aliases();
        context.flowgraph();
        let function = &context.func;
        let steps = structure::steps(function, &context.domtree)?;
        let locals = Locals::new(function, &steps);
        let slots = Vec::from_iter(function.sized_stack_slots.values().map(|slot| {
            let words = self.slots.push_mut(vec![0; slot.size.div_ceil(8) as usize]);
            words.as_mut_ptr().expose_provenance() as i64
        }));
        let (parameters, own) = &mut self.functions[id.as_u32() as usize];
        let body = own.insert(Function::new([(locals.count - *parameters as u32, ValType::I64)]));
        Encoder { function, locals: &locals, slots: &slots, code: body.instructions() }
            .encode(&steps)?;
        let is_too_large = *parameters > MOST_PARAMETERS
            || locals.count > MOST_LOCALS
            || body.byte_len() > MOST_FUNCTION_BYTES;
        if is_too_large { Err(Refusal::TooLarge) } else { Ok(()) }
    }

    /// Makes the functions ready to run. Gives a pointer to each of these `entries` too.
    pub fn finish(self, entries: &[FuncId]) -> Result<(Executable, Vec<*const u8>), Refusal> {
        // The type of a request is the first, as the instructions expect.
        let others = BTreeSet::from_iter(self.functions.iter().map(|it| it.0));
        let counts = Vec::from_iter([REQUEST_PARAMETERS].into_iter().chain(others));
        let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
        for &count in &counts {
            types.ty().function(vec![ValType::I64; count], [ValType::I64]);
        }
        let (minimum, maximum, shared) = (0, None, false);
        let memory = MemoryType { minimum, maximum, memory64: false, shared, page_size_log2: None };
        let element_type = RefType::FUNCREF;
        let table = TableType { element_type, table64: false, minimum, maximum, shared };
        imports.import("host", "memory", memory).import("host", "table", table);

        let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
        for (count, body) in &self.functions {
            functions.function(1 + counts[1..].partition_point(|it| it < count) as u32);
            code.function(body.as_ref().expect("every function has been defined"));
        }
        let mut exports = ExportSection::new();
        for (number, id) in entries.iter().enumerate() {
            exports.export(&number.to_string(), ExportKind::Func, id.as_u32());
        }
        let mut module = wasm_encoder::Module::new();
        module.section(&types).section(&imports).section(&functions);
        module.section(&exports).section(&code);

        let instance = Instance::new(module.as_slice(), entries.len())
            .ok_or_else(|| Refusal::Other("the browser has refused it".to_owned()))?;
        let entries = instance.functions().collect();
        Ok((Executable { _instance: instance, _slots: self.slots }, entries))
    }
}
