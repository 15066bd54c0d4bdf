//! Where a solve was when it stopped.

use crate::model::key_index::KeyIndex;
use crate::model::key_map::KeyMap;

/// The most keys in a sample of all positions.
const SAMPLED: usize = 2000;

/// Where a solve was when it stopped. After a limit in a schedule, it is where the first positions led.
#[derive(Clone, Debug)]
pub struct Trace {
    key_words: usize,
    play: Vec<u64>,
    sample: Vec<u64>,
    /// The size of the SCC that was being solved, if one was.
    pub component: Option<usize>,
}

impl Trace {
    pub(crate) fn new(key_words: usize) -> Self {
        Self { key_words, play: Vec::new(), sample: Vec::new(), component: None }
    }

    /// The trace of a search that has the positions of `index`, and has got to the end of `play`.
    pub(crate) fn of<'k>(
        play: impl Iterator<Item = &'k [u64]>,
        index: &KeyIndex,
        map: &KeyMap,
    ) -> Self {
        let is_shown = |key: &&[u64]| !map.is_afterstate(key);
        let numbers = (0..index.len()).step_by(index.len().div_ceil(SAMPLED).max(1));
        let named = numbers.filter(|&number| index.find(index.key(number)) == Some(number as u32));
        Self {
            key_words: index.key_words(),
            play: play.filter(is_shown).flatten().copied().collect(),
            sample: named
                .map(|number| index.key(number))
                .filter(is_shown)
                .flatten()
                .copied()
                .collect(),
            component: None,
        }
    }

    pub(crate) fn set_play(&mut self, play: &[Vec<u64>], map: &KeyMap) {
        self.play = play.iter().filter(|key| !map.is_afterstate(key)).flatten().copied().collect();
        self.component = None;
    }

    /// The keys along a play from a root.
    pub fn play(&self) -> std::slice::ChunksExact<'_, u64> {
        self.play.chunks_exact(self.key_words)
    }

    /// Up to twice `most` keys, spread over the play and over all positions that had been reached.
    pub fn sample(&self, most: usize) -> impl Iterator<Item = &[u64]> {
        [self.play(), self.sample.chunks_exact(self.key_words)].into_iter().flat_map(move |keys| {
            let step = keys.len().div_ceil(most).max(1);
            keys.rev().step_by(step)
        })
    }
}
