//! The block of one round of a game with secrets.

use bestchance_solver::Fraction;

use crate::bytes::{Cursor, Put, Read};
use crate::names::Key;

/// A history, with the moves that are played after it and how often.
type Play = (String, Vec<(String, Fraction)>);

/// A round's value, and both sides' strategies in it.
#[derive(Clone, Debug)]
pub struct Round {
    /// The position at which it begins.
    pub key: Key,
    /// A lower and an upper bound.
    pub ends: [Fraction; 2],
    /// Those of the maximiser, and those of the minimiser.
    pub plays: [Vec<Play>; 2],
}

impl Round {
    /// The most memory that a byte of the block turns into.
    pub(crate) const GROWTH: usize = 32;

    pub(crate) fn write(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.string(&self.key.0);
        self.ends.iter().for_each(|end| out.fraction(end));
        for plays in &self.plays {
            out.size(plays.len());
            for (history, moves) in plays {
                out.string(history.as_bytes());
                out.size(moves.len());
                for (name, weight) in moves {
                    out.string(name.as_bytes());
                    out.fraction(weight);
                }
            }
        }
        out
    }

    pub(crate) fn read(payload: &[u8]) -> Read<Self> {
        let mut cursor = Cursor(payload);
        let (key, ends) =
            (Key(cursor.string()?.to_vec()), [cursor.fraction()?, cursor.fraction()?]);
        let one_move = |it: &mut Cursor| Ok((it.text()?.to_owned(), it.fraction()?));
        let mut side = || cursor.list(|it| Ok((it.text()?.to_owned(), it.list(one_move)?)));
        let plays = [side()?, side()?];
        cursor.end().map(|()| Self { key, ends, plays })
    }
}
