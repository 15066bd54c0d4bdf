//! One game at the table, a move or a roll at a time, with advice.
//!
//! The interpreter plays the turn again from its start after every entry, until it asks for
//! something that has not been entered yet. So all that there is to undo is plain data.

mod advance;
mod deferral;
mod dialogue;
mod draw;
mod ledger;
mod names;
mod outcomes;
mod reading;
mod replay;
mod replies;
mod spelling;

use std::sync::Arc;

use bestchance_lang::program::Position;
use bestchance_lang::{Diagnostic, Given, MidTurn, Name, Program, Question};
use bestchance_solver::{Bounds, NodeId, Side};
use rand::SeedableRng;
use rand_pcg::Pcg64;

use self::deferral::Deferral;
pub use self::dialogue::{Event, Prompt, Seating};
use self::draw::Draw;
use self::ledger::Ledger;
pub use self::ledger::Reckoning;
pub use self::names::Names;
pub use self::outcomes::{Next, Outcome};
use self::replay::{Entry, Replayer};
pub use self::replies::Reply;
pub(crate) use self::spelling::find_move;
use crate::question::attempt::Failure;
use crate::question::roles::Player;
use crate::solution::Strategy;

/// What the interpreter has asked for.
#[derive(Clone)]
enum Request {
    Move {
        node: NodeId,
        side: Side,
    },
    Draw(Box<Draw>),
    /// The roll that has waited.
    Deferred(Box<Draw>),
    Nothing,
}

#[derive(Clone)]
struct State {
    position: Position,
    seated: Player,
    /// The decision at which this turn was taken up, if it was not played from its start.
    mid_turn: Option<MidTurn>,
    /// What has been entered in this turn.
    entries: Vec<Entry>,
    /// Whose rolls are made now, in a game for two where that is clear.
    roller: Option<Player>,
    deferral: Option<Deferral>,
    ledger: Ledger,
    /// The first of two hidden moves, which is not told before the second is made.
    withheld: Option<Event>,
    plays_opponent: bool,
    rolls: bool,
    random: Pcg64,
    request: Request,
    prompt: Prompt,
}

/// A game in progress. Every call must be given the same strategy. One that fails changes nothing.
#[derive(Clone)]
pub struct Session {
    user: Player,
    names: Arc<Names>,
    replayer: Replayer,
    state: State,
    events: Vec<Event>,
    /// The state before each of the user's entries, and the number of events then.
    history: Vec<(State, usize)>,
}

impl Session {
    /// Begins a game, and plays on until the user has something to do.
    pub fn new(strategy: &mut Strategy, seating: Seating) -> Result<Self, Failure> {
        Self::seeing(strategy, seating, Vec::new())
    }

    /// The same, but within the first turn: at the decision that has `seen` these rolls and moves.
    pub fn seeing(
        strategy: &mut Strategy,
        seating: Seating,
        seen: Vec<(Name, Given)>,
    ) -> Result<Self, Failure> {
        let start = Question { seen, ..Question::about(seating.start) };
        let value = strategy.ask(&start)?.bounds;
        let state = State {
            position: start.position.clone(),
            seated: Player::First,
            mid_turn: None,
            entries: Vec::new(),
            roller: None,
            deferral: None,
            ledger: Ledger::new(strategy.program(), seating.user, value),
            withheld: None,
            plays_opponent: seating.plays_opponent,
            rolls: seating.rolls,
            random: Pcg64::seed_from_u64(seating.seed),
            request: Request::Nothing,
            prompt: Prompt::Paused,
        };
        let mut session = Self {
            user: seating.user,
            names: Names::of(strategy.program(), strategy.budget()).into(),
            replayer: Replayer::new(strategy.program().clone()),
            state,
            events: Vec::new(),
            history: Vec::new(),
        };
        session.begin_at(strategy, &start)?;
        session.play_on(strategy)?;
        Ok(session)
    }

    /// What the session waits for.
    pub fn prompt(&self) -> &Prompt {
        &self.state.prompt
    }

    /// The player whom the session speaks to.
    pub fn user(&self) -> Player {
        self.user
    }

    /// What the rules call things.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The present position as the rules put it to the user, if they have a label for it.
    pub fn label(&self) -> Option<&str> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Turn { label, .. } => Some(label.as_deref()),
            _ => None,
        })?
    }

    /// All that has happened, without what was undone.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Where the present turn began, and who has the first seat there.
    pub fn position(&self) -> (&Position, Player) {
        (&self.state.position, self.state.seated)
    }

    /// What a `value` of the present prompt, which is that of the first seat, is for the user.
    pub fn for_user(&self, program: &Program, value: &Bounds) -> Bounds {
        if self.state.seated == self.user {
            value.clone()
        } else {
            ledger::opposite(program, value)
        }
    }

    /// Takes `text` as what the prompt asks for: a move, which may be spelled loosely, or the results
    /// of one roll or of several in a row.
    pub fn enter(&mut self, strategy: &mut Strategy, text: &str) -> Result<(), Failure> {
        self.step(|session| {
            let mut rest = text.trim();
            match (&session.state.request, &session.state.prompt) {
                (Request::Move { .. }, Prompt::Move { decision, .. }) => {
                    session.make_move(find_move(rest, &decision.moves)?, true);
                    return session.play_on(strategy);
                }
                (Request::Draw(_) | Request::Deferred(_), _) => {}
                (_, prompt) => return Err(nothing_to_enter(prompt)),
            }
            while let Request::Draw(draw) | Request::Deferred(draw) = &session.state.request {
                let (value, is_worked_out) =
                    draw.read(&mut rest, &strategy.program().source, strategy.budget())?;
                session.make_draw(value, !is_worked_out);
                session.play_on(strategy)?;
                if rest.is_empty() {
                    return Ok(());
                }
            }
            Err(Diagnostic::new(format!("there is no roll left for `{rest}`")).into())
        })
    }

    /// Leaves what the prompt asks for to the session: the best move, a roll, or more turns.
    pub fn enter_automatically(&mut self, strategy: &mut Strategy) -> Result<(), Failure> {
        self.step(|session| {
            if let Prompt::Over(_) = session.prompt() {
                return Err(nothing_to_enter(session.prompt()));
            }
            session.answer_request();
            session.play_on(strategy)
        })
    }

    /// Changes what is left to the session from here on, as in [`Seating`]. That counts as an entry.
    pub fn delegate(
        &mut self,
        strategy: &mut Strategy,
        plays_opponent: bool,
        rolls: bool,
    ) -> Result<(), Failure> {
        self.step(|session| {
            (session.state.plays_opponent, session.state.rolls) = (plays_opponent, rolls);
            match session.prompt() {
                Prompt::Over(_) => Ok(()),
                _ => session.play_on(strategy),
            }
        })
    }

    /// Goes on at `place`, with the same player in the first seat. The change counts as luck.
    pub fn jump(&mut self, strategy: &mut Strategy, place: &Question) -> Result<(), Failure> {
        self.step(|session| {
            session.state.withheld = None;
            strategy.ask(place)?;
            session.begin_at(strategy, place)?;
            session.play_on(strategy)
        })
    }

    /// Takes back the last entry, and all that followed it. Tells whether there was one.
    pub fn undo(&mut self) -> bool {
        let Some((state, events)) = self.history.pop() else { return false };
        self.state = state;
        self.events.truncate(events);
        true
    }

    /// What can come of the move `text` at the prompt. Without a move: of this turn, from its start,
    /// or of each move at the prompt if the turn does not begin with chance.
    pub fn outcomes(
        &self,
        strategy: &mut Strategy,
        text: Option<&str>,
    ) -> Result<Vec<Outcome>, Failure> {
        let State { position, seated, request, prompt, .. } = &self.state;
        if !matches!(request, Request::Move { .. }) {
            strategy.first_turn(&Question::about(position.clone()))?;
            strategy.reach(&[Question::about(position.clone())])?;
        }
        let key = strategy.game().key(position);
        let (turn, full) = (strategy.turn(&key, true)?, strategy.full_turn(&key)?);
        let mut of = |from: Option<(NodeId, Side, usize)>| {
            let from = from.map(|(node, side, place)| (full.match_for(&turn, node), side, place));
            outcomes::outcomes(strategy, &full, from, *seated)
        };
        let (Request::Move { node, side }, Prompt::Move { decision, .. }) = (request, prompt)
        else {
            return match text {
                Some(_) => Err(Diagnostic::new("there is no move to make now").into()),
                None => of(None),
            };
        };
        if let Some(text) = text {
            return of(Some((*node, *side, find_move(text, &decision.moves)?)));
        }
        let of_turn = of(None)?;
        if of_turn.len() > 1 {
            return Ok(of_turn);
        }
        let mut all = Vec::new();
        for (place, each) in decision.moves.iter().enumerate() {
            let own = of(Some((*node, *side, place)))?.into_iter();
            all.extend(own.map(|it| Outcome { played: Some(each.name.clone()), ..it }));
        }
        Ok(all)
    }

    fn step(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Failure>) -> Result<(), Failure> {
        self.history.push((self.state.clone(), self.events.len()));
        work(self).inspect_err(|_| _ = self.undo())
    }
}

fn nothing_to_enter(prompt: &Prompt) -> Failure {
    let is_over = matches!(prompt, Prompt::Over(_));
    Diagnostic::new(if is_over { "the game is over" } else { "there is nothing to enter" }).into()
}
