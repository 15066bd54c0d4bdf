//! The words that every face uses for the players of a session.

use bestchance_lang::label::Captions;
use bestchance_lang::program::{Players, Position};
use bestchance_lang::{Diagnostic, Program};
use bestchance_solver::Budget;

use crate::question::roles::Player;

/// What the rules call the players and the positions of a game.
#[derive(Debug)]
pub struct Names {
    captions: Captions,
    players: [String; 2],
    has_sides: bool,
}

impl Names {
    /// Those of `program`.
    pub fn of(program: &Program, budget: &Budget) -> Self {
        let captions = Captions::of(program, budget);
        let labels = captions.sides(budget);
        let plain = [Player::First, Player::Second].map(|it| it.name(program));
        let [first, second] = [0, 1].map(|seat| labels[seat].as_deref().unwrap_or(plain[seat]));
        let players = match first.to_lowercase() == second.to_lowercase() {
            true => plain.map(|side| format!("{first} ({side})")),
            false => [first, second].map(str::to_owned),
        };
        let players =
            if program.players == Players::One { plain.map(str::to_owned) } else { players };
        Self { captions, players, has_sides: matches!(program.players, Players::Sides(_)) }
    }

    /// What `player` is called: by the label of the side, if that has one.
    pub fn player(&self, player: Player) -> &str {
        &self.players[player as usize]
    }

    /// As [`Player::named`], but a label will do too.
    pub fn find(&self, program: &Program, name: &str) -> Result<Player, Diagnostic> {
        Player::named(program, name).or_else(|error| {
            let is_it = |it: &Player| self.player(*it).to_lowercase() == name.to_lowercase();
            [Player::First, Player::Second].into_iter().find(is_it).ok_or(error)
        })
    }

    /// The player whom a user has named as `side`, or else the first.
    pub fn side(
        program: &Program,
        side: Option<&str>,
        budget: &Budget,
    ) -> Result<Player, Diagnostic> {
        side.map_or(Ok(Player::First), |name| Self::of(program, budget).find(program, name))
    }

    /// The label of `position`, for a player who is `to_move` there or is not.
    pub fn position(&self, position: &Position, to_move: bool, budget: &Budget) -> Option<String> {
        self.captions.position(position, to_move, budget)
    }

    /// `player`, at the start of a sentence that is said to `user`.
    pub fn subject(&self, player: Player, user: Player) -> &str {
        match self.has_sides {
            _ if player == user => "You",
            true => self.player(player),
            false => "The opponent",
        }
    }

    /// A `thing` of `player`, said to `user`: "Your move as Charizard", or "The opponent's roll".
    pub fn whose(&self, thing: &str, player: Player, user: Player) -> String {
        match (player == user, self.has_sides) {
            (true, true) => format!("Your {thing} as {}", self.player(player)),
            (true, false) => format!("Your {thing}"),
            (false, _) => format!("{}'s {thing}", self.subject(player, user)),
        }
    }
}
