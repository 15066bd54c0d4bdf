//! The WebAssembly for each of the Cranelift instructions that the code generator uses.
//!
//! Every value is kept in 64 bits. The only narrower ones are truths, which are 0 or 1.

use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, ExternalName, FuncRef, Function, Inst, InstructionData, Opcode, Value, types,
};
use wasm_encoder::{BlockType, InstructionSink, MemArg, ValType};

use super::locals::Locals;
use super::structure::Step;
use crate::backend::Refusal;

/// Writes the body of one function.
pub struct Encoder<'a> {
    pub function: &'a Function,
    pub locals: &'a Locals,
    /// The address of each stack slot.
    pub slots: &'a [i64],
    pub code: InstructionSink<'a>,
}

impl<'a> Encoder<'a> {
    pub fn encode(mut self, steps: &[Step]) -> Result<(), Refusal> {
        let dfg = &self.function.dfg;
        // For each block, how many constructs are open within the one before it, and within its loop.
        let (mut depth, mut depths) = (0, SecondaryMap::<Block, [u32; 2]>::new());
        for step in steps {
            match *step {
                Step::Before(block) => {
                    depth += 1;
                    depths[block][0] = depth;
                    self.code.block(BlockType::Empty);
                }
                Step::Loop(block) => {
                    depth += 1;
                    depths[block][1] = depth;
                    self.code.loop_(BlockType::Empty);
                }
                Step::If(value, holds) => {
                    depth += 1;
                    self.test(value, holds).if_(BlockType::Empty);
                }
                Step::End => {
                    depth -= 1;
                    self.code.end();
                }
                Step::Enter(_) => {}
                Step::Do(inst) => self.instruction(inst).ok_or_else(|| {
                    Refusal::Other(format!("WebAssembly lacks `{}`", dfg.insts[inst].opcode()))
                })?,
                Step::Pass(branch) => {
                    // All are read before any is written.
                    self.push(branch.args(&dfg.value_lists).filter_map(|it| it.as_value()));
                    self.pop(dfg.block_params(branch.block(&dfg.value_lists)));
                }
                Step::Branch { to, back } => {
                    self.code.br(depth - depths[to][usize::from(back)]);
                }
            }
        }
        self.code.unreachable().end();
        Ok(())
    }

    fn push(&mut self, values: impl IntoIterator<Item = Value>) -> &mut InstructionSink<'a> {
        let dfg = &self.function.dfg;
        for value in values {
            match dfg.value_def(value).inst().map(|it| dfg.insts[it]) {
                Some(InstructionData::UnaryImm { imm, .. }) => self.code.i64_const(imm.bits()),
                _ => self.code.local_get(self.locals.of[value]),
            };
        }
        &mut self.code
    }

    fn pop(&mut self, values: &[Value]) {
        for &value in values.iter().rev() {
            self.code.local_set(self.locals.of[value]);
        }
    }

    /// Pushes whether `value` is other than 0, or else the opposite, in 32 bits.
    fn test(&mut self, value: Value, holds: bool) -> &mut InstructionSink<'a> {
        let code = self.push([value]).i64_const(0);
        if holds { code.i64_ne() } else { code.i64_eq() }
    }

    fn compare(&mut self, condition: IntCC, operands: [Value; 2]) -> &mut InstructionSink<'a> {
        let code = self.push(operands);
        match condition {
            IntCC::Equal => code.i64_eq(),
            IntCC::NotEqual => code.i64_ne(),
            IntCC::SignedLessThan => code.i64_lt_s(),
            IntCC::SignedLessThanOrEqual => code.i64_le_s(),
            IntCC::SignedGreaterThan => code.i64_gt_s(),
            IntCC::SignedGreaterThanOrEqual => code.i64_ge_s(),
            IntCC::UnsignedLessThan => code.i64_lt_u(),
            IntCC::UnsignedLessThanOrEqual => code.i64_le_u(),
            IntCC::UnsignedGreaterThan => code.i64_gt_u(),
            IntCC::UnsignedGreaterThanOrEqual => code.i64_ge_u(),
        }
    }

    /// Pushes the first of the `operands` if the `condition` holds of them, and else the second.
    fn pick(&mut self, condition: IntCC, operands: [Value; 2]) -> &mut InstructionSink<'a> {
        self.push(operands);
        self.compare(condition, operands).select()
    }

    /// Pushes whether the sign bit is set in both `a ^ b` and `c ^ d`.
    fn signs_differ(&mut self, [a, b]: [Value; 2], [c, d]: [Value; 2]) -> &mut InstructionSink<'a> {
        self.push([a, b]).i64_xor();
        self.push([c, d]).i64_xor().i64_and().i64_const(63).i64_shr_u()
    }

    /// Pushes whether `a * b` has overflowed, given the wrapped `product`.
    fn product_overflows(&mut self, [a, b, product]: [Value; 3]) -> &mut InstructionSink<'a> {
        let word = BlockType::Result(ValType::I64);
        // Two factors of 32 bits need no division.
        self.push([a]).i64_const(1 << 31).i64_add();
        self.push([b]).i64_const(1 << 31).i64_add().i64_or().i64_const(32).i64_shr_u().i64_eqz();
        self.test(a, false).i32_or().if_(word).i64_const(0).else_();
        // Dividing by -1 could trap.
        self.push([a]).i64_const(-1).i64_eq().if_(word);
        self.push([b]).i64_const(i64::MIN).i64_eq().i64_extend_i32_u().else_();
        self.push([product, a]).i64_div_s();
        self.push([b]).i64_ne().i64_extend_i32_u().end().end()
    }

    fn callee(&self, reference: FuncRef) -> Option<u32> {
        let ExternalName::User(name) = self.function.dfg.ext_funcs[reference].name else {
            return None;
        };
        Some(self.function.params.user_named_funcs()[name].index)
    }

    /// Writes `inst`, unless it is none that the code generator uses.
    fn instruction(&mut self, inst: Inst) -> Option<()> {
        use Opcode::*;
        let dfg = &self.function.dfg;
        let (data, operands, mut results) =
            (dfg.insts[inst], dfg.inst_args(inst), dfg.inst_results(inst));
        let is_narrow = operands.iter().any(|&it| dfg.value_type(it) != types::I64);
        let word = || {
            let offset = u64::try_from(data.load_store_offset()?).ok()?;
            Some(MemArg { offset, align: 3, memory_index: 0 })
        };
        match (data.opcode(), operands) {
            (Iconst, _) => return Some(()),
            (Uextend, &[a]) => self.push([a]),
            (Band, &[a, b]) => self.push([a, b]).i64_and(),
            (Bor, &[a, b]) => self.push([a, b]).i64_or(),
            (Bxor, &[a, b]) => self.push([a, b]).i64_xor(),
            (Icmp, &[a, b]) => self.compare(data.cond_code()?, [a, b]).i64_extend_i32_u(),
            (Select, &[condition, a, b]) => {
                self.push([a, b]);
                self.test(condition, true).select()
            }
            // The rest would need the high bits of a truth cleared.
            _ if is_narrow => return None,
            (Iadd, &[a, b]) => self.push([a, b]).i64_add(),
            (Isub, &[a, b]) => self.push([a, b]).i64_sub(),
            (Imul, &[a, b]) => self.push([a, b]).i64_mul(),
            (Udiv, &[a, b]) => self.push([a, b]).i64_div_u(),
            (Sdiv, &[a, b]) => self.push([a, b]).i64_div_s(),
            (Srem, &[a, b]) => self.push([a, b]).i64_rem_s(),
            (Ishl, &[a, b]) => self.push([a, b]).i64_shl(),
            (Ushr, &[a, b]) => self.push([a, b]).i64_shr_u(),
            (Sshr, &[a, b]) => self.push([a, b]).i64_shr_s(),
            (Rotl, &[a, b]) => self.push([a, b]).i64_rotl(),
            (Ineg, &[a]) => self.push([a]).i64_const(-1).i64_mul(),
            (Bnot, &[a]) => self.push([a]).i64_const(-1).i64_xor(),
            (Clz, &[a]) => self.push([a]).i64_clz(),
            (Ctz, &[a]) => self.push([a]).i64_ctz(),
            (Popcnt, &[a]) => self.push([a]).i64_popcnt(),
            (Smin, &[a, b]) => self.pick(IntCC::SignedLessThan, [a, b]),
            (Smax, &[a, b]) => self.pick(IntCC::SignedGreaterThan, [a, b]),
            (Umin, &[a, b]) => self.pick(IntCC::UnsignedLessThan, [a, b]),
            (Umax, &[a, b]) => self.pick(IntCC::UnsignedGreaterThan, [a, b]),
            (opcode @ (SaddOverflow | SsubOverflow | SmulOverflow), &[a, b]) => {
                let (wrapped, local) = (results[0], self.locals.of[results[0]]);
                results = &results[1..];
                let code = self.push([a, b]);
                match opcode {
                    SaddOverflow => {
                        code.i64_add().local_set(local);
                        self.signs_differ([a, wrapped], [b, wrapped])
                    }
                    SsubOverflow => {
                        code.i64_sub().local_set(local);
                        self.signs_differ([a, b], [a, wrapped])
                    }
                    _ => {
                        code.i64_mul().local_set(local);
                        self.product_overflows([a, b, wrapped])
                    }
                }
            }
            (Load, &[address]) => self.push([address]).i32_wrap_i64().i64_load(word()?),
            (Store, &[value, address]) => {
                self.push([address]).i32_wrap_i64();
                self.push([value]).i64_store(word()?)
            }
            (StackAddr, []) => {
                let InstructionData::StackAddr { stack_slot, offset, .. } = data else {
                    return None;
                };
                self.code.i64_const(self.slots[stack_slot.index()] + i64::from(offset))
            }
            (Call, _) => {
                let InstructionData::Call { func_ref, .. } = data else { return None };
                let callee = self.callee(func_ref)?;
                self.push(operands.iter().copied()).call(callee)
            }
            (CallIndirect, [pointer, words @ ..]) => {
                self.push(words.iter().chain([pointer]).copied()).i32_wrap_i64().call_indirect(0, 0)
            }
            (Return, &[a]) => self.push([a]).return_(),
            _ => return None,
        };
        self.pop(results);
        Some(())
    }
}
