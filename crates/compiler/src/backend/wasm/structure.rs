//! From a graph of blocks to the nested control flow of WebAssembly, by way of the dominator tree.
//!
//! A block with one way in is written where that branch is. One with several follows a `block` that
//! holds the rest of what its dominator dominates, so a branch to it leaves that. A branch back
//! repeats a `loop`. This needs a reducible graph, as the nested loops of a turn give.

use std::cmp::Reverse;

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, BlockCall, Function, Inst, Value};

use crate::backend::Refusal;

/// A piece of a function's body.
#[derive(Clone, Copy)]
pub enum Step {
    /// Opens a construct that ends just before this block.
    Before(Block),
    /// Opens a construct that begins with this block.
    Loop(Block),
    /// Opens a construct that is entered if the value's being other than 0 is as given.
    If(Value, bool),
    End,
    /// The parameters of this block have their values from here on.
    Enter(Block),
    Do(Inst),
    /// Gives a block's parameters their values.
    Pass(BlockCall),
    /// Leaves or repeats the open construct of this block: the loop, if it goes `back`.
    Branch {
        to: Block,
        back: bool,
    },
}

/// What is still to be written. Rules can be long, so this is a stack and not a recursion.
enum Work {
    Step(Step),
    /// A block, and all that it dominates.
    Tree(Block),
    /// The instructions of a block.
    Body(Block),
    /// A branch from this block.
    Edge(Block, BlockCall),
}

#[derive(Clone, Default)]
struct Facts {
    /// Its place in reverse postorder.
    rank: usize,
    ways_in: usize,
    is_loop: bool,
    /// The blocks that it dominates.
    size: usize,
}

/// The last instruction of `block`, and its branches.
fn exits(function: &Function, block: Block) -> (Inst, &[BlockCall]) {
    let (dfg, last) =
        (&function.dfg, function.layout.last_inst(block).expect("a block has an end"));
    (last, dfg.insts[last].branch_destination(&dfg.jump_tables, &dfg.exception_tables))
}

fn facts(function: &Function, tree: &DominatorTree) -> Result<SecondaryMap<Block, Facts>, Refusal> {
    let mut all = SecondaryMap::<Block, Facts>::new();
    tree.cfg_rpo().enumerate().for_each(|(rank, &block)| all[block].rank = rank);
    for &block in tree.cfg_postorder() {
        all[block].size = 1 + tree.children(block).map(|it| all[it].size).sum::<usize>();
        for to in exits(function, block).1.iter().map(|it| it.block(&function.dfg.value_lists)) {
            if all[to].rank > all[block].rank {
                all[to].ways_in += 1;
            } else if tree.block_dominates(to, block) {
                all[to].is_loop = true;
            } else {
                return Err(Refusal::Other("a loop has two ways in".to_owned()));
            }
        }
    }
    Ok(all)
}

/// The steps of the blocks of `function` that can be reached. No path runs into an `End`.
pub fn steps(function: &Function, tree: &DominatorTree) -> Result<Vec<Step>, Refusal> {
    let (facts, lists) = (facts(function, tree)?, &function.dfg.value_lists);
    let is_inline =
        |from: Block, to: Block| facts[to].rank > facts[from].rank && facts[to].ways_in == 1;
    let mut steps = Vec::new();
    let mut work = Vec::from_iter(function.layout.entry_block().map(Work::Tree));
    while let Some(next) = work.pop() {
        match next {
            Work::Step(step) => steps.push(step),
            Work::Tree(block) => {
                if facts[block].is_loop {
                    steps.push(Step::Loop(block));
                    work.push(Work::Step(Step::End));
                }
                steps.push(Step::Enter(block));
                let mut joins =
                    Vec::from_iter(tree.children(block).filter(|&it| facts[it].ways_in > 1));
                joins.sort_by_key(|&it| Reverse(facts[it].rank));
                for join in joins {
                    steps.push(Step::Before(join));
                    work.extend([Work::Tree(join), Work::Step(Step::End)]);
                }
                work.push(Work::Body(block));
            }
            Work::Body(block) => {
                let (last, branches) = exits(function, block);
                let all = function.layout.block_insts(block);
                steps.extend(all.filter(|&it| it != last || branches.is_empty()).map(Step::Do));
                match *branches {
                    [] => {}
                    [only] => work.push(Work::Edge(block, only)),
                    [then, otherwise] => {
                        // The smaller arm is nested, so that a long series of tests stays flat.
                        let [first, second] = [then, otherwise].map(|it| it.block(lists));
                        let size = |to| if is_inline(block, to) { facts[to].size } else { 0 };
                        let holds = size(first) <= size(second);
                        let (inner, outer) =
                            if holds { (then, otherwise) } else { (otherwise, then) };
                        steps.push(Step::If(function.dfg.inst_args(last)[0], holds));
                        work.extend([
                            Work::Edge(block, outer),
                            Work::Step(Step::End),
                            Work::Edge(block, inner),
                        ]);
                    }
                    _ => return Err(Refusal::Other("a branch has many targets".to_owned())),
                }
            }
            Work::Edge(from, branch) => {
                let to = branch.block(lists);
                steps.push(Step::Pass(branch));
                match is_inline(from, to) {
                    true => work.push(Work::Tree(to)),
                    false => {
                        steps.push(Step::Branch { to, back: facts[to].rank <= facts[from].rank })
                    }
                }
            }
        }
    }
    Ok(steps)
}
