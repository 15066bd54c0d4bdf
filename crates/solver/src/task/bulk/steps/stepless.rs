//! The game of the states of one stretch.

use crate::model::fraction::FractionPool;
use crate::model::game::{AnyGame, Game, Halt, Objective};
use crate::model::key_index::copy_key;
use crate::model::key_map::Bits;
use crate::model::tape::Tape;

/// The key of a state is that of its position at the first step of the stretch.
pub(super) struct Stepless<'a, 'g> {
    game: &'a mut AnyGame<'g>,
    bits: Bits,
    step: u64,
    key: Vec<u64>,
}

impl<'a, 'g> Stepless<'a, 'g> {
    /// For the stretch of `game` that begins where these `bits` hold `step`.
    pub fn new(game: &'a mut AnyGame<'g>, bits: Bits, step: u64) -> Self {
        Self { key: vec![0; game.key_words()], game, bits, step }
    }

    /// The state of the position `key`.
    pub fn state(&mut self, key: &[u64]) -> &[u64] {
        copy_key(key, &mut self.key);
        self.bits.write(self.step, &mut self.key);
        &self.key
    }
}

impl Game for Stepless<'_, '_> {
    type Fault = ();

    fn objective(&self) -> Objective {
        self.game.objective()
    }

    fn key_words(&self) -> usize {
        self.key.len()
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        Vec::new()
    }

    fn fractions(&self) -> &FractionPool {
        self.game.fractions()
    }

    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        self.game.expand_whole(key, tape)?;
        tape.drop_idle_nodes();
        for node in tape.nodes_mut().filter(|node| node.kind().is_successor()) {
            self.bits.write(self.step, node.payload);
        }
        Ok(1)
    }
}
