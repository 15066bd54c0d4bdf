//! Who the players are, and which way each wants the value.

use bestchance_lang::program::Players;
use bestchance_lang::{Diagnostic, Program, listing, suggest};
use bestchance_solver::Side;

/// One of the players, wherever they sit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Player {
    /// The only player, the first of two named sides, or whoever is to move at the start.
    #[default]
    First,
    /// The opponent.
    Second,
}

impl Player {
    /// The player of `program` who is called `name`: a side's name, `first` or `second`.
    pub fn named(program: &Program, name: &str) -> Result<Self, Diagnostic> {
        let names = match &program.players {
            Players::One => vec!["first"],
            Players::Two => vec!["first", "second"],
            Players::Sides([(first, _), (second, _)]) => vec![first, second, "first", "second"],
        };
        match names.iter().position(|each| *each == name) {
            Some(place) => Ok([Self::First, Self::Second][place % 2]),
            None => Err(Diagnostic::new(format!("this game has no side `{name}`"))
                .note(format!("expected {}", listing(names.iter().copied().take(2), "or")))
                .maybe_help(suggest(name, names))),
        }
    }

    /// What people call this player.
    pub fn name(self, program: &Program) -> &str {
        match &program.players {
            Players::One => "the player",
            Players::Two => ["the first player", "the second player"][self as usize],
            Players::Sides(sides) => &sides[self as usize].0,
        }
    }

    /// The opponent.
    pub fn other(self) -> Self {
        self.swapped(true)
    }

    pub(crate) fn swapped(self, is_swapped: bool) -> Self {
        if (self == Self::Second) == is_swapped { Self::First } else { Self::Second }
    }

    /// Who plays for `side`, while the first player has the first seat.
    pub(crate) fn of(side: Side, program: &Program) -> Self {
        Self::First.swapped(side != program.first_side())
    }
}
