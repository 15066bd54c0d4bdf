//! Reads a successor that lies in another row for each position of a run.

use crate::backup::scalar::Scalar;
use crate::budget::{Account, Budget, Limit};
use crate::model::key_index::KeyIndex;
use crate::model::tape::{Kind, NodeId};
use crate::model::trouble::Trouble;
use crate::number::Ordered;
use crate::number::cell::Cell;
use crate::scc::setting::Setting;
use crate::task::expander::{Expander, Run};

/// Later stages, as such successors see them.
pub(crate) trait Beyond<C> {
    /// Whether values are wanted, and not just which rows are read.
    const HAS_VALUES: bool;

    /// The value at `place` of `line`, if there are values.
    fn read(&mut self, level: i64, line: &[u64], place: u32) -> Result<C, Limit>;

    /// Notes that something of `level` is wanted that has been read before.
    fn read_again(&mut self, _level: i64) {}
}

/// What the turns of one task are written for.
pub(crate) struct Brief<'a, B> {
    pub setting: &'a Setting<'a>,
    pub level: i64,
    pub beyond: B,
}

/// The steps that are cached side by side, and how many such blocks are kept.
const BLOCK: usize = 32;
const MOST_BLOCKS: usize = 1 << 14;

/// Each step reads from another stage, which misses the processor's caches several times. So what
/// has been read is kept side by side here, where keys are one word long.
pub(super) struct Gatherer<A: Ordered> {
    /// What the successor's key gains at each step.
    pub step: Vec<u64>,
    /// Numbers the blocks, by how far their keys are rotated, by whether the turn passes, and by
    /// what the keys then have in common.
    blocks: KeyIndex,
    /// For each block, a bit for each step that has been read.
    known: Vec<u32>,
    /// For each step of each block: its level in the forward pass, and else its value to the mover.
    levels: Vec<i64>,
    values: Vec<A::Cell>,
    account: Account,
}

impl<A: Ordered> Gatherer<A> {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let (step, blocks, account) =
            (vec![0; key_words], KeyIndex::new(2, budget), budget.account());
        Self { step, blocks, known: Vec::new(), levels: Vec::new(), values: Vec::new(), account }
    }

    /// Stores a value for each position of the run, from the successor at `node`.
    pub fn gather<B: Beyond<A::Cell>>(
        &mut self,
        expander: &mut Expander,
        (run, node): (Run, NodeId),
        brief: &mut Brief<B>,
        (scalar, stored): (&Scalar<A>, &mut Vec<A::Cell>),
    ) -> Result<(), Trouble> {
        let node = expander.tape.node_mut(node);
        let (passes, key) = (node.kind() == Kind::Pass, node.payload);
        // Values that own memory are not cached, as nothing would pay for that.
        let is_cached = key.len() == 1 && !std::mem::needs_drop::<A::Cell>();
        // This brings the field that moves to the low end of the word.
        let (rotation, mut latest) = (self.step[0].trailing_zeros(), None);
        // How far a step goes in its block, unless the field may wrap round within one.
        let fits = rotation + BLOCK.ilog2() <= u64::BITS;
        let slope = if fits { self.step[0] as i64 >> rotation } else { 0 };
        let (way, mut count) = (2 * u64::from(rotation) + u64::from(passes), 0);
        while count < run.length {
            let turned = key[0].rotate_right(rotation);
            let (name, offset) = (turned / BLOCK as u64, turned as usize % BLOCK);
            let block = match latest {
                Some((own, block)) if own == name => block,
                _ => latest.insert((name, self.block::<B>([way, name])?)).1,
            };
            let (place, known) = (block * BLOCK + offset, self.known[block]);
            let known_steps = match slope {
                1 => (known >> offset).trailing_ones(),
                -1 => (known << (BLOCK - 1 - offset)).leading_ones(),
                _ => (known >> offset) & 1,
            };
            let mut steps = u64::from(known_steps).min(run.length - count) as usize;
            let places =
                if slope < 0 { place + 1 - steps..place + 1 } else { place..place + steps };
            // Once there are values, the forward pass has checked every level.
            if steps > 0 && B::HAS_VALUES {
                match slope < 0 {
                    true => stored.extend(self.values[places].iter().rev().cloned()),
                    false => stored.extend_from_slice(&self.values[places]),
                }
            } else if !B::HAS_VALUES
                && let Some(&nearest) = self.levels[places].iter().min()
                && nearest > brief.level
            {
                brief.beyond.read_again(nearest);
            } else if let Some((level, value)) = read(key, count, brief)? {
                self.known[block] |= u32::from(is_cached) << offset;
                if B::HAS_VALUES {
                    let value = scalar.seated((&value, passes));
                    if is_cached {
                        self.values[place] = value.clone();
                    }
                    stored.push(value);
                } else {
                    self.levels[place] = level;
                }
                steps = 1;
            } else {
                brief.setting.order.move_to(run.first + count, &mut expander.key);
                return Err(Trouble::Disorder(expander.key.clone(), key.to_vec()));
            }
            for (word, step) in key.iter_mut().zip(&self.step) {
                *word = word.wrapping_add(step.wrapping_mul(steps as u64));
            }
            count += steps as u64;
        }
        Ok(expander.clock.spend(8 * run.length)?)
    }

    /// The number of the block with this name. All others may be dropped to make room for it.
    fn block<B: Beyond<A::Cell>>(&mut self, name: [u64; 2]) -> Result<usize, Limit> {
        if self.known.len() == MOST_BLOCKS {
            self.blocks.clear();
            self.known.clear();
        }
        let block = self.blocks.number(&name)? as usize;
        if block == self.known.len() {
            self.known.push(0);
        }
        if B::HAS_VALUES && self.values.len() == block * BLOCK {
            self.account.reserve(&mut self.values, BLOCK)?;
            self.values.resize(self.values.len() + BLOCK, Cell::blank());
        } else if !B::HAS_VALUES && self.levels.len() == block * BLOCK {
            self.account.reserve(&mut self.levels, BLOCK)?;
            self.levels.extend([0; BLOCK]);
        }
        Ok(block)
    }
}

/// The level and the value of the position `key`, unless it is of an earlier stage. It is read
/// after `count` others of its run.
#[inline(never)]
fn read<C, B: Beyond<C>>(
    key: &mut [u64],
    count: u64,
    brief: &mut Brief<B>,
) -> Result<Option<(i64, C)>, Trouble> {
    let (place, level) = brief.setting.order.locate(key);
    if level < brief.level {
        return Ok(None);
    } else if level == brief.level {
        return Err(Trouble::RunTooLong(count));
    } else if place >= u32::MAX.into() {
        return Err(Trouble::NotInRows);
    }
    let value = brief.beyond.read(level, key, place as u32)?;
    brief.setting.order.move_to(place, key);
    Ok(Some((level, value)))
}
