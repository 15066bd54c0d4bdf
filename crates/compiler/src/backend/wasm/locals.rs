//! Gives each value a local, by a linear scan. A browser's compiler slows with their number, so
//! values that are never live together share one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Opcode, Value};

use super::structure::Step;

pub struct Locals {
    pub of: SecondaryMap<Value, u32>,
    /// The function's parameters are the first of them.
    pub count: u32,
}

impl Locals {
    /// The results of an instruction share no local with its operands. A constant has none.
    ///
    /// A block's parameters are written at each branch to it, before their ranges begin. That is
    /// safe, as only what is live in that block is needed after such a branch.
    pub fn new(function: &Function, steps: &[Step]) -> Self {
        let dfg = &function.dfg;
        let (mut defined, mut last_use) = (Vec::new(), SecondaryMap::<Value, usize>::new());
        let (mut loops, mut last_repeat) = (Vec::new(), SecondaryMap::<Block, usize>::new());
        for (place, step) in steps.iter().enumerate() {
            match *step {
                Step::Enter(block) => {
                    defined.extend(dfg.block_params(block).iter().map(|&it| (place, it)))
                }
                Step::Do(inst) if dfg.insts[inst].opcode() != Opcode::Iconst => {
                    dfg.inst_args(inst).iter().for_each(|&it| last_use[it] = place);
                    defined.extend(dfg.inst_results(inst).iter().map(|&it| (place, it)));
                }
                Step::If(value, _) => last_use[value] = place,
                Step::Pass(branch) => {
                    let values = branch.args(&dfg.value_lists).filter_map(|it| it.as_value());
                    values.for_each(|it| last_use[it] = place);
                }
                Step::Loop(block) => loops.push((place, block)),
                Step::Branch { to, back: true } => last_repeat[to] = place,
                _ => {}
            }
        }
        let mut this = Self { of: SecondaryMap::new(), count: 0 };
        let mut taken = BinaryHeap::<Reverse<(usize, u32)>>::new();
        for (start, value) in defined {
            // A value that a later loop reads is live until that loop's last repeat.
            let mut end = last_use[value].max(start);
            for &(begins, block) in &loops[loops.partition_point(|it| it.0 < start)..] {
                if begins > end {
                    break;
                }
                end = end.max(last_repeat[block]);
            }
            let is_one_free = taken.peek().is_some_and(|it| it.0.0 < start);
            let local = is_one_free.then(|| taken.pop()).flatten().map_or(this.count, |it| it.0.1);
            this.count = this.count.max(local + 1);
            this.of[value] = local;
            taken.push(Reverse((end, local)));
        }
        this
    }
}
