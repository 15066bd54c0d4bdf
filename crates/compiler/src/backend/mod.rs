//! From Cranelift functions to code that runs: the machine's own, or WebAssembly in a browser.
//!
//! Each back end has a `Module`, in which functions are declared and defined, and the `Executable`
//! that it becomes. Every function takes some 64-bit words, and gives one.

#[cfg_attr(not(target_family = "wasm"), path = "jit.rs")]
#[cfg_attr(target_family = "wasm", path = "wasm/mod.rs")]
mod own;

use cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, FuncRef, Function, Signature, UserExternalName, types,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_module::FuncId;

pub use self::own::{Executable, Module};

/// Why a back end gives no code.
pub enum Refusal {
    TooLarge,
    Other(String),
}

/// The signature of every function: the call and `words` more words in, one word out.
pub fn signature(target: TargetFrontendConfig, words: usize) -> Signature {
    let (word, call_conv) = (AbiParam::new(types::I64), target.default_call_conv);
    Signature { params: vec![word; 1 + words], returns: vec![word], call_conv }
}

/// Lets `caller` call the function `id`, which takes this many `words`.
pub fn import(
    caller: &mut Function,
    target: TargetFrontendConfig,
    id: FuncId,
    words: usize,
) -> FuncRef {
    let signature = caller.import_signature(signature(target, words));
    let name = caller.declare_imported_user_function(UserExternalName::new(0, id.as_u32()));
    // Functions may be mapped further apart than a relative call reaches.
    let (name, colocated) = (ExternalName::user(name), false);
    caller.import_function(ExtFuncData { name, signature, colocated, patchable: false })
}
