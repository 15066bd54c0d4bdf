//! Reads a successor that lies in another row for each position of a run.

use crate::arithmetic::lanes;
use crate::arithmetic::unit::{Ends, Plain};
use crate::budget::{Account, Budget, Limit};
use crate::staged::scribe::{Run, Scribe};
use crate::staged::task::Setting;
use crate::staged::trouble::Trouble;
use crate::tape::{Kind, NodeId};

/// Later stages, as such successors see them.
pub(in crate::staged) trait Beyond {
    /// Whether values are wanted, and not just which rows are read.
    const HAS_VALUES: bool;

    /// The value at `place` of `line`, if there are values.
    fn read(&mut self, level: i64, line: &[u64], place: u32) -> Result<Ends, Limit>;

    /// Notes that something of `level` is wanted that has been read before.
    fn read_again(&mut self, _level: i64) {}
}

/// What the turns of one task are written for.
pub(in crate::staged) struct Brief<'a, B> {
    pub setting: &'a Setting<'a>,
    pub level: i64,
    pub beyond: B,
}

/// The cache is set up after this many reads, and has that many slots.
const READS_BEFORE_CACHE: u64 = 1 << 17;
const CACHE_BITS: u32 = 17;
/// This many steps in a row have neighbouring slots.
const NEIGHBOUR_BITS: u32 = 4;

#[derive(Clone, Copy)]
struct Slot {
    key: u64,
    level: i64,
    value: Ends,
}

/// Each step reads from another stage, which misses the processor's caches several times. So
/// values are cached side by side here, where keys are one word long.
pub(super) struct Gatherer {
    /// What the successor's key gains at each step.
    pub step: Vec<u64>,
    cache: Vec<Slot>,
    reads: u64,
    account: Account,
}

impl Gatherer {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        Self { step: vec![0; key_words], cache: Vec::new(), reads: 0, account: budget.account() }
    }

    /// Stores a value for each position of the run, from the successor at `node`.
    pub fn gather<B: Beyond>(
        &mut self,
        scribe: &mut Scribe,
        (run, node): (Run, NodeId),
        brief: &mut Brief<B>,
        stored: &mut Vec<Ends>,
    ) -> Result<(), Trouble> {
        self.reads += run.length;
        let is_due =
            self.reads > READS_BEFORE_CACHE && self.step.len() == 1 && self.cache.is_empty();
        if is_due && self.account.reserve(&mut self.cache, 1 << CACHE_BITS).is_ok() {
            self.cache.resize(1 << CACHE_BITS, Slot { key: 0, level: i64::MIN, value: [0.0; 2] });
        }
        let (node, first) = (scribe.tape.node_mut(node), stored.len());
        let (passes, key, rotation) =
            (node.kind() == Kind::Pass, node.payload, self.step[0].trailing_zeros());
        for count in 0..run.length {
            let turned = key[0].rotate_right(rotation);
            let block =
                (turned >> NEIGHBOUR_BITS).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - CACHE_BITS);
            let value =
                match self.cache.get_mut((block ^ (turned % (1 << NEIGHBOUR_BITS))) as usize) {
                    Some(slot) if slot.key == key[0] && slot.level > brief.level => {
                        brief.beyond.read_again(slot.level);
                        slot.value
                    }
                    slot => {
                        let Some(read) = read(key, brief)? else {
                            brief.setting.order.move_to(run.first + count, &mut scribe.key);
                            return Err(Trouble::Disorder(scribe.key.clone(), key.to_vec()));
                        };
                        slot.into_iter().for_each(|slot| *slot = read);
                        read.value
                    }
                };
            if B::HAS_VALUES {
                stored.push(value);
            }
            match (&mut *key, &self.step[..]) {
                ([word], [step]) => *word = word.wrapping_add(*step),
                (key, step) => key
                    .iter_mut()
                    .zip(step)
                    .for_each(|(word, step)| *word = word.wrapping_add(*step)),
            }
        }
        if passes {
            let total = brief.setting.total();
            stored[first..]
                .iter_mut()
                .for_each(|value| *value = lanes::subtract(Plain, total, *value));
        }
        scribe.spend(8 * run.length)
    }
}

/// What later stages have for the position `key`, unless it is of an earlier one.
fn read<B: Beyond>(key: &mut [u64], brief: &mut Brief<B>) -> Result<Option<Slot>, Trouble> {
    let (place, level) = brief.setting.order.locate(key);
    if level < brief.level {
        return Ok(None);
    } else if level == brief.level || place >= u32::MAX.into() {
        return Err(Trouble::NotInRows);
    }
    let value = brief.beyond.read(level, key, place as u32)?;
    brief.setting.order.move_to(place, key);
    Ok(Some(Slot { key: key[0], level, value }))
}
