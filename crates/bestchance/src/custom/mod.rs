//! Games that are written in Rust.

mod answer;
mod explore;
mod turn;
mod writer;

use std::fmt::Debug;
use std::hash::Hash;

use bestchance_engine::supervisor::run_scoped;

pub use self::turn::Turn;
use crate::{Error, Options, Solution};

/// A game that is written in Rust. See [`solve`] for an example.
pub trait Game {
    /// All that the rest of the game depends on. Errors show it with `Debug`.
    type Position: Clone + Debug + Eq + Hash;

    /// Who plays, and for what.
    fn goal(&self) -> Goal;

    /// What happens from `position` until the next one. It may be asked several times and on any thread,
    /// and must give the same turn each time.
    fn turn(&self, position: &Self::Position) -> Turn<Self::Position>;
}

/// Who plays a [`Game`], and for what. It also settles what endless play is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Goal {
    /// One player, for the best chance to win. Endless play loses.
    Win,
    /// One player, for the highest expected score among the strategies that end the game.
    HighestScore,
    /// One player, for the lowest expected score among the strategies that end the game.
    LowestScore,
    /// Two players, for the best chance to win. Endless play is a draw.
    BeatOpponent,
    /// Two players, for the highest expected score less the other's. Endless play keeps the points
    /// so far, and it is an error if a loop can score for ever.
    OutscoreOpponent,
}

/// Solves `game` from the position `start`.
///
/// [`Options::max_memory`] counts the size of each position, but nothing that it owns on the heap.
///
/// ```
/// use bestchance::{Game, Goal, Options, Turn};
///
/// /// Throw a die. Keep its face as your score, or throw again while you may.
/// struct LastThrow;
///
/// impl Game for LastThrow {
///     /// The throws that are left.
///     type Position = u32;
///
///     fn goal(&self) -> Goal {
///         Goal::HighestScore
///     }
///
///     fn turn(&self, &left: &u32) -> Turn<u32> {
///         Turn::roll((1..=6).map(|face| {
///             let keep = ("keep", Turn::score(face, Turn::end()));
///             let again = (left > 1).then(|| ("again", Turn::goto(left - 1)));
///             (1, Turn::choose([keep].into_iter().chain(again)))
///         }))
///     }
/// }
///
/// let solution = bestchance::solve(&LastThrow, 3, &Options::new().exact(true))?;
/// assert_eq!(solution.exact().unwrap().to_string(), "14/3");
/// # Ok::<(), bestchance::Error>(())
/// ```
pub fn solve<G>(game: &G, start: G::Position, options: &Options) -> Result<Solution, Error>
where
    G: Game + Sync,
    G::Position: Send,
{
    run_scoped(|| {
        let accuracy = options.accuracy(bestchance_engine::Options::default().precision)?;
        answer::answer(game, start, accuracy, &options.budget()).map(Solution::of_answer)
    })
    .map_err(Error::new)
}
