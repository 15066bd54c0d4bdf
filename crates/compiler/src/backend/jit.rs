//! The machine's own code, from Cranelift's JIT.
#![allow(unsafe_code)]

use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CodegenError, Context};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module as _, ModuleError, default_libcall_names};

use super::{Refusal, signature};

/// Executable memory, which is freed on drop.
pub struct Module(Option<JITModule>);

/// A finished module, which must be kept while its entries are in use.
pub type Executable = Module;

fn refusal(error: impl ToString) -> Refusal {
    Refusal::Other(error.to_string())
}

impl Module {
    pub fn new() -> Result<Self, Refusal> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verify),
            ("is_pic", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(refusal)?;
        }
        let machine = cranelift_native::builder().map_err(refusal)?;
        let isa = machine.finish(settings::Flags::new(flags)).map_err(refusal)?;
        Ok(Self(Some(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())))))
    }

    fn get(&mut self) -> &mut JITModule {
        self.0.as_mut().expect("only `drop` takes the module")
    }

    pub fn target(&mut self) -> TargetFrontendConfig {
        self.get().target_config()
    }

    /// A new function that takes this many `words`, and must be defined.
    pub fn declare(&mut self, words: usize) -> FuncId {
        let signature = signature(self.target(), words);
        let id = self.get().declare_anonymous_function(&signature);
        id.expect("a function without a name clashes with none")
    }

    pub fn define(&mut self, id: FuncId, context: &mut Context) -> Result<(), Refusal> {
        self.get().define_function(id, context).map_err(|error| match error {
            ModuleError::Compilation(
                CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge,
            ) => Refusal::TooLarge,
            error => refusal(error),
        })
    }

    /// Makes the functions ready to run. Gives a pointer to each of these `entries` too.
    pub fn finish(mut self, entries: &[FuncId]) -> Result<(Executable, Vec<*const u8>), Refusal> {
        self.get().finalize_definitions().map_err(refusal)?;
        let entries = entries.iter().map(|&id| self.get().get_finalized_function(id)).collect();
        Ok((self, entries))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: the only pointers into the module are the entries of the `Code` that owns
            // it, and none of them runs while that is dropped.
            unsafe { module.free_memory() };
        }
    }
}
