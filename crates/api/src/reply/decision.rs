//! The moves that are open at a decision.

use bestchance_engine::{self as engine, Bounds, Names, Player, Players, Program, wording};
use serde::Serialize;

use super::value::Shown;

/// The most moves that are listed for one player.
const MOST_MOVES: usize = 1000;

/// Turns a value as the engine gives it into the one to show.
type Viewpoint<'a> = dyn Fn(&Bounds) -> Bounds + 'a;

/// The moves that are open, best first, and those of the other player if both choose at once.
#[derive(Serialize)]
pub struct Decision {
    pub place: String,
    #[serde(flatten)]
    pub chooser: Chooser,
    pub moves: Vec<ShownMove>,
    #[serde(flatten)]
    pub others: OtherMoves,
}

/// Who chooses, and whether the other player chooses at the same time.
#[derive(Serialize)]
pub struct Chooser {
    chooser: Option<String>,
    hidden: bool,
}

#[derive(Serialize)]
pub struct ShownMove {
    name: String,
    /// As a player says it.
    words: String,
    best: bool,
    weight: f64,
    cost: String,
    #[serde(flatten)]
    value: Shown,
}

/// The moves that a decision's own list does not have.
#[derive(Serialize)]
pub struct OtherMoves {
    moves_left_out: usize,
    #[serde(flatten)]
    opponent: Option<Opponent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    knowledge: Option<Knowledge>,
}

/// What the one who chooses should believe, in a game with secrets.
#[derive(Serialize)]
struct Knowledge {
    beliefs: Vec<Belief>,
    /// Set if the other side's strategy never comes here.
    caveat: Option<&'static str>,
}

#[derive(Serialize)]
struct Belief {
    state: String,
    #[serde(flatten)]
    chance: Shown,
}

impl Knowledge {
    fn of(knowledge: &engine::Knowledge) -> Self {
        let each = |it: &engine::Belief| Belief {
            state: it.state.clone(),
            chance: Shown::chance(&it.chance),
        };
        let caveat = (!knowledge.is_expected).then_some(wording::UNEXPECTED);
        Self { beliefs: knowledge.beliefs.iter().take(MOST_MOVES).map(each).collect(), caveat }
    }
}

#[derive(Serialize)]
struct Opponent {
    opponent: Option<String>,
    opponent_place: String,
    opponent_moves: Vec<ShownMove>,
}

impl Decision {
    pub fn new(
        program: &Program,
        names: &Names,
        decision: &engine::Decision,
        viewpoint: &Viewpoint,
    ) -> Self {
        let chooser = |decision| {
            let name = wording::chooser(program, decision)?;
            let side =
                Player::named(program, &name).ok().filter(|_| program.players != Players::Two);
            Some(side.map_or(name, |it| names.player(it).to_owned()))
        };
        let left_out = decision.with_opponent().map(|it| it.moves.len().saturating_sub(MOST_MOVES));
        let opponent = decision.opponent.as_ref().map(|opponent| Opponent {
            opponent: chooser(opponent),
            opponent_place: opponent.place.clone(),
            opponent_moves: moves(program, opponent, viewpoint),
        });
        Self {
            place: decision.place.clone(),
            chooser: Chooser { chooser: chooser(decision), hidden: decision.is_mixed() },
            moves: moves(program, decision, viewpoint),
            others: OtherMoves {
                moves_left_out: left_out.sum(),
                opponent,
                knowledge: decision.knowledge.as_ref().map(Knowledge::of),
            },
        }
    }
}

fn moves(program: &Program, decision: &engine::Decision, viewpoint: &Viewpoint) -> Vec<ShownMove> {
    let each = wording::ranked(decision).into_iter().take(MOST_MOVES).map(|each| ShownMove {
        name: each.name.clone(),
        words: wording::spoken(each),
        best: each.best,
        weight: each.weight,
        cost: wording::cost(program, decision, each),
        value: Shown::value(program, &viewpoint(&each.bounds)),
    });
    each.collect()
}
