//! A game under a strategy profile: what each player does at each decision.
//!
//! A key is one of the game's, with the flags [`SWAPPED`] and [`WITHIN_TURN`] in bits that the game does
//! not use. Every value is that of the studied player.

use std::sync::Arc;

use bestchance_lang::program::{DecisionId, Players};
use bestchance_lang::{Diagnostic, HandWritten, Pick, Source, listing};
use bestchance_solver::{
    Bits, Choice, Endless, Fraction, FractionPool, Game, Halt, Kind, Ladder, Limit, NodeId, Play,
    Ratio, Side, Tape, with_solver,
};

use super::measure::measure;
use super::move_table::MoveTable;
use super::remembered::Remembered;
use super::{Policy, StrategyProfile};
use crate::question::adviser::Mix;
use crate::question::answer::{Answer, Figure};
use crate::question::attempt::Failure;
use crate::question::cut_off::beyond_reach;
use crate::question::roles::Player;
use crate::question::turn::{Seat, Turn};
use crate::solution::Strategy;
use crate::solution::room::Room;

/// The studied player does not have the first seat.
const SWAPPED: u64 = 1;
/// Play begins at a decision within this position's turn.
const WITHIN_TURN: u64 = 2;

/// How one player's decisions are made.
#[derive(Clone)]
pub(super) enum Conduct {
    Best,
    Random,
    Written(Arc<Source>),
    Table(Arc<MoveTable>),
    /// They are left to the solver, which makes them for this side of the induced game.
    Free(Side),
}

/// What all threads know of an induced game.
#[derive(Clone)]
pub(super) struct Terms {
    /// That of the studied player, and that of the opponent.
    pub conducts: [Conduct; 2],
    /// Which way the studied player wants the value.
    pub side: Side,
    /// The value under best play by all.
    pub optimum: Figure,
    pub start: Vec<u64>,
    /// Where a key has its flags.
    pub flags: Bits,
    /// The tree of the first turn at which play begins.
    first_tree: NodeId,
}

/// One thread's copy of a strategy profile.
pub(super) struct LoadedProfile {
    pub terms: Terms,
    written: [Option<HandWritten>; 2],
    /// For each rule: the field that its rows run along, and the highest value of that.
    rows: Vec<Option<(usize, i64)>>,
    remembered: Remembered,
    pub fractions: FractionPool,
    /// The solution of the induced game, once it has been valued.
    pub replies: Option<Ladder>,
    /// False while the solver writes a turn for itself. A fault of the rules is then not looked into, and
    /// what is said of it is never shown.
    pub explains_faults: bool,
    /// The run of the latest fault. That of a strategy's mistake is 1.
    pub faulty_run: u64,
    /// Memory for a further visit.
    spare: Option<Box<Visit>>,
}

pub(super) struct InducedGame<'a> {
    pub strategy: &'a mut Strategy,
    pub profile: &'a mut LoadedProfile,
}

/// A turn of the game, and what has been looked up about it.
pub(super) struct Visit {
    pub turn: Turn,
    /// The tree of the turn that is played.
    pub tree: NodeId,
    /// For how many positions of the row the turn is the same, and so are the plays that were asked for.
    pub run: u64,
    /// Its key in the induced game.
    key: Vec<u64>,
    pub is_swapped: bool,
    has_names: bool,
    /// These three are empty until they are needed.
    best: Vec<Choice>,
    seats: Vec<Seat>,
    replies: Vec<Choice>,
    /// The decisions that have been written for the solver, in order, and the tape that they are on.
    pub free: Vec<(NodeId, Side)>,
    induced: Option<Tape>,
}

impl Visit {
    /// The sides that play at the decision `node`.
    pub fn sides(&self, node: NodeId) -> &'static [Side] {
        match self.turn.tape.kind(node) {
            Kind::Maximise => &[Side::Maximiser],
            Kind::Minimise => &[Side::Minimiser],
            _ => &Side::BOTH,
        }
    }

    /// The turn, which has been [named](InducedGame::name), with all its seats.
    pub fn seats(&mut self) -> (&Turn, &[Seat]) {
        if self.seats.is_empty() {
            self.seats = self.turn.seats();
        }
        (&self.turn, &self.seats)
    }

    pub fn seat(&mut self, node: NodeId, side: Side) -> (&Turn, &Seat) {
        let (turn, seats) = self.seats();
        (turn, &seats[seats.partition_point(|it| (it.node, it.side as u8) < (node, side as u8))])
    }
}

/// `play` with chances that add up to 1.
pub(super) fn mix_of(play: &Play) -> Mix {
    match play {
        Play::Move(place) => vec![(*place, Fraction::ONE)],
        Play::Mix(weights) => {
            let total = weights.iter().fold(Fraction::ZERO, |sum, weight| sum + weight);
            let played = weights.iter().enumerate().filter(|(_, it)| **it > Fraction::ZERO);
            played.map(|(place, weight)| (place, weight / &total)).collect()
        }
    }
}

impl Terms {
    /// Whether the studied player lacks the first seat at `key`.
    pub fn is_swapped(&self, key: &[u64]) -> bool {
        self.flags.read(key) & SWAPPED != 0
    }

    /// Whether every player plays the best strategy, from the start of a turn.
    pub fn is_best_play(&self) -> bool {
        matches!(self.conducts, [Conduct::Best, Conduct::Best])
            && self.flags.read(&self.start) & WITHIN_TURN == 0
    }

    /// Sets `key` to that of the game's position `own`, with the seats swapped or not.
    #[inline]
    pub fn write_key(&self, own: &[u64], is_swapped: bool, key: &mut [u64]) {
        key[self.flags.word] = 0;
        key.iter_mut().zip(own).for_each(|(word, own)| *word = *own);
        self.flags.write(is_swapped.into(), key);
    }

    /// Sets `key` to the one that the successor at `node` stands for.
    #[inline]
    pub fn write_successor(&self, visit: &Visit, node: NodeId, key: &mut [u64]) {
        let tape = &visit.turn.tape;
        self.write_key(tape.key(node), visit.is_swapped ^ (tape.kind(node) == Kind::Pass), key);
    }

    /// The game's own key in `key`, which has so many `words`.
    pub fn game_key(&self, key: &[u64], words: usize) -> Vec<u64> {
        let mut own = key.to_vec();
        self.flags.write(0, &mut own);
        own.truncate(words);
        own
    }
}

impl LoadedProfile {
    /// Solves the game, unless a hand-written strategy cannot be read.
    pub fn new(strategy: &mut Strategy, strategies: &StrategyProfile) -> Result<Self, Failure> {
        let program = strategy.program().clone();
        let is_alone = program.players == Players::One;
        if is_alone && (strategies.against.is_some() || strategies.player == Player::Second) {
            return Err(Diagnostic::new("this game has one player, and so no opponent").into());
        }
        // The solver takes no endless total of negative rewards.
        if strategies.player == Player::Second && program.objective.endless == Endless::Total {
            let refusal = Diagnostic::new("a total reward has figures for the first side only");
            return Err(refusal.help("give the second side's strategy with `--against`").into());
        }
        let budget = strategy.budget().clone();
        let conduct = |policy: &Policy| match policy {
            Policy::Best => Ok(Conduct::Best),
            Policy::Random => Ok(Conduct::Random),
            Policy::Written(text) => Ok(Conduct::Written(text.clone())),
            Policy::Table(file) => {
                MoveTable::read(file, &program, &budget).map(|it| Conduct::Table(it.into()))
            }
        };
        let side = program.first_side();
        let opponent = match (&strategies.against, &strategies.policy) {
            (Some(policy), _) => conduct(policy)?,
            (None, Policy::Best) => Conduct::Best,
            (None, _) => Conduct::Free(side.other()),
        };
        let conducts = [conduct(&strategies.policy)?, opponent];
        // Play by these strategies may well keep within the part that is solved.
        strategy.solution().prefer_whole(std::slice::from_ref(&strategies.start.position))?;
        let Answer { bounds, exact, .. } = strategy.ask(&strategies.start)?;
        let key = strategy.game().key(&strategies.start.position);
        let is_full = strategy
            .game()
            .key_map()
            .used_bits()
            .get(key.len() - 1)
            .is_some_and(|it| it >> 62 != 0);
        let flags = Bits {
            word: key.len() - usize::from(!is_full),
            shift: 62,
            mask: SWAPPED | WITHIN_TURN,
        };
        let (start, optimum) = (vec![0; flags.word + 1], Figure::exactly(&Fraction::ZERO));
        let terms = Terms { conducts, side, optimum, start, flags, first_tree: NodeId(0) };
        let mut profile = Self::of(terms, strategy)?;
        let (terms, is_swapped) = (&mut profile.terms, strategies.player == Player::Second);
        terms.optimum = Figure { bounds, exact };
        if is_swapped {
            terms.optimum = Figure::exactly(&profile.fractions.get(program.objective.total()))
                .minus(&terms.optimum);
        }
        let is_within = !strategies.start.seen.is_empty();
        if is_within {
            terms.first_tree =
                strategy.turn(&key, true)?.decision_seeing(&strategies.start.seen)?.node;
        }
        terms.start[..key.len()].copy_from_slice(&key);
        flags.write(
            SWAPPED * u64::from(is_swapped) + WITHIN_TURN * u64::from(is_within),
            &mut terms.start,
        );
        Ok(profile)
    }

    /// The profile of these `terms`, for one thread's `strategy`. It has no replies.
    pub fn of(terms: Terms, strategy: &Strategy) -> Result<Self, Diagnostic> {
        let (program, budget) = (strategy.program(), strategy.budget());
        let [own, other] = terms.conducts.each_ref().map(|conduct| match conduct {
            Conduct::Written(text) => HandWritten::new(program, text, budget).map(Some),
            _ => Ok(None),
        });
        let keys = strategy.game().keys();
        let rows = (0..program.rules.len()).map(|rule| keys.row_end(rule)).collect();
        let (written, fractions) = ([own?, other?], FractionPool::new(budget));
        Ok(Self {
            terms,
            written,
            rows,
            remembered: Remembered::new(strategy.game().key_map()),
            fractions,
            replies: None,
            explains_faults: true,
            faulty_run: 1,
            spare: None,
        })
    }

    /// Whether any player may play a move of the best strategy.
    pub fn may_play_best(&self) -> bool {
        let mut players = self.terms.conducts.iter().zip(&self.written);
        players.any(|(conduct, written)| match conduct {
            Conduct::Written(_) => written.as_ref().is_some_and(HandWritten::may_pick_best),
            other => matches!(other, Conduct::Best),
        })
    }
}

impl InducedGame<'_> {
    /// The value at the start. From now on, free decisions are played as it needs.
    pub fn value(&mut self) -> Result<Figure, Failure> {
        if let [Conduct::Best, Conduct::Best] = self.profile.terms.conducts {
            return Ok(self.profile.terms.optimum.clone());
        }
        let (options, budget) = (self.strategy.options(), self.strategy.budget().clone());
        self.profile.replies = None;
        let (figure, ladder) = measure(self, options, &budget)?;
        let is_needed = self.profile.terms.conducts.iter().any(|it| matches!(it, Conduct::Free(_)));
        self.profile.replies = is_needed.then_some(ladder);
        Ok(figure)
    }

    /// Does `work` on the turn at `key`.
    #[inline]
    pub fn visit<T>(
        &mut self,
        key: &[u64],
        work: impl FnOnce(&mut Self, &mut Visit) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut visit = self.profile.spare.take().unwrap_or_else(|| {
            Box::new(Visit {
                turn: Turn::blank(self.strategy.game(), self.strategy.budget()),
                tree: NodeId(0),
                run: 1,
                key: key.to_vec(),
                is_swapped: false,
                has_names: false,
                best: Vec::new(),
                seats: Vec::new(),
                replies: Vec::new(),
                free: Vec::new(),
                induced: None,
            })
        });
        let Terms { flags, first_tree, .. } = self.profile.terms;
        let (own, words) = (flags.read(key), visit.turn.key.len());
        visit.key.copy_from_slice(key);
        flags.write(0, &mut visit.key);
        let (turn, game_key) = (&mut visit.turn, &visit.key[..words]);
        let run =
            match self.profile.explains_faults {
                true => self.strategy.rewrite(turn, game_key, false),
                false => turn.rewrite(self.strategy.game_and_budget().0, game_key, false).map_err(
                    |halt| match halt {
                        Halt::Limit(limit) => limit.into(),
                        Halt::Fault(_) => Failure::bug(),
                    },
                ),
            };
        let run = match run {
            Ok(run) => run,
            Err(failure) => {
                // Explaining a fault writes other turns.
                if !self.profile.explains_faults {
                    self.profile.faulty_run = self.strategy.game().faulty_run();
                }
                self.profile.spare = Some(visit);
                return Err(failure);
            }
        };
        visit.has_names = false;
        flags.write(own, &mut visit.key);
        // An induced turn has only the weights of its own position.
        let run = if visit.turn.tape.has_drift { 1 } else { run };
        (visit.tree, visit.run) =
            if own & WITHIN_TURN == 0 { (NodeId(0), run) } else { (first_tree, 1) };
        visit.is_swapped = own & SWAPPED != 0;
        visit.best.clear();
        visit.seats.clear();
        visit.replies.clear();
        visit.free.clear();
        let done = work(self, &mut visit);
        self.profile.spare = Some(visit);
        done
    }

    /// Gives the turn of `visit` the names of its moves and rolls.
    pub fn name(&mut self, visit: &mut Visit) -> Result<(), Failure> {
        if !std::mem::replace(&mut visit.has_names, true) {
            let key = visit.turn.key.clone();
            self.strategy.rewrite(&mut visit.turn, &key, true)?;
        }
        Ok(())
    }

    /// Whether `side` is played by the studied player.
    pub fn is_own(&self, visit: &Visit, side: Side) -> bool {
        (side == self.profile.terms.side) != visit.is_swapped
    }

    pub fn conduct(&self, visit: &Visit, side: Side) -> &Conduct {
        &self.profile.terms.conducts[usize::from(!self.is_own(visit, side))]
    }

    /// The amount of the `End` or `Score` at `node` for the studied player, by its name in `pool`.
    #[inline]
    pub fn amount(
        strategy: &Strategy,
        visit: &Visit,
        node: NodeId,
        pool: &mut FractionPool,
    ) -> Result<Ratio, Failure> {
        let tape = &visit.turn.tape;
        if strategy.game().fractions().ends(tape.amount(node)).is_some() {
            return Err(beyond_reach(strategy.game()).into());
        }
        Ok(Self::seated(strategy, (tape.kind(node), tape.amount(node)), visit.is_swapped, pool)?)
    }

    /// The same for an `amount` of the game, at a node of this `kind`.
    #[inline]
    pub fn seated(
        strategy: &Strategy,
        (kind, amount): (Kind, Ratio),
        is_swapped: bool,
        pool: &mut FractionPool,
    ) -> Result<Ratio, Limit> {
        let amount = pool.rename(amount, strategy.game().fractions())?;
        if !is_swapped {
            return Ok(amount);
        }
        let total =
            if kind == Kind::End { strategy.program().objective.total() } else { Ratio::ZERO };
        let opposite = pool.product(amount, Ratio::small(-1, 1))?;
        pool.sum(total, opposite)
    }

    /// What the best strategy plays for `side` at `node`.
    pub fn best(&mut self, visit: &mut Visit, node: NodeId, side: Side) -> Result<Play, Failure> {
        let Visit { turn, tree, best, run, .. } = visit;
        *run = 1;
        let solver = self.strategy.in_doubles().filter(|_| node == NodeId(0));
        if let Some(place) = solver.and_then(|(solver, _)| solver.focused_move(&turn.key)) {
            return Ok(Play::Move(place));
        } else if best.is_empty() {
            self.strategy.consult(&turn.key, |it| it.choices(turn, *tree, best))?;
        }
        Ok(best[best.partition_point(|it| (it.node, it.side as u8) < (node, side as u8))]
            .play
            .clone())
    }

    /// What is played for `side` at `node`. A free decision needs the [`value`](Self::value) first.
    pub fn play(&mut self, visit: &mut Visit, node: NodeId, side: Side) -> Result<Play, Failure> {
        let picks = match self.conduct(visit, side) {
            Conduct::Best => return self.best(visit, node, side),
            Conduct::Free(_) => return self.reply(visit, node, side),
            Conduct::Random => vec![(Fraction::ONE, Pick::Random)],
            Conduct::Table(table) => {
                let (table, program) = (table.clone(), self.strategy.program().clone());
                self.name(visit)?;
                visit.run = 1;
                let (turn, seat) = visit.seat(node, side);
                return Ok(table.play(&program, turn, seat)?);
            }
            Conduct::Written(_) => {
                if let Some((place, run)) = self.profile.remembered.get((&visit.key, node, side)) {
                    visit.run = visit.run.min(run);
                    return Ok(Play::Move(place));
                }
                let picks = self.picks(visit, node, side)?;
                if let ([(_, Pick::Move(place))], 2..) = (&picks[..], visit.run) {
                    self.profile.remembered.set((&visit.key, node, side), *place, visit.run);
                }
                picks
            }
        };
        if let [(_, Pick::Move(place))] = picks[..] {
            return Ok(Play::Move(place));
        }
        let mut weights = vec![Fraction::ZERO; visit.turn.entries(node, side).len()];
        for (chance, pick) in picks {
            match pick {
                Pick::Move(place) => weights[place] += chance,
                Pick::Random => {
                    let each = chance / Fraction::from(weights.len());
                    weights.iter_mut().for_each(|weight| *weight += &each);
                }
                Pick::Best => {
                    for (place, share) in mix_of(&self.best(visit, node, side)?) {
                        weights[place] += share * &chance;
                    }
                }
            }
        }
        Ok(Play::Mix(weights))
    }

    /// What a hand-written strategy picks, or its mistake with the position.
    fn picks(
        &mut self,
        visit: &mut Visit,
        node: NodeId,
        side: Side,
    ) -> Result<Vec<(Fraction, Pick)>, Failure> {
        self.name(visit)?;
        let written = &mut self.profile.written[usize::from(!self.is_own(visit, side))];
        let written = written.as_mut().expect("a written strategy has been read");
        let tape = &visit.turn.tape;
        let fork = if tape.kind(node) == Kind::Together && side == Side::Minimiser {
            tape.next(node)
        } else {
            node
        };
        let sees = !visit.turn.decision(fork).seen.is_empty();
        let seen = if sees { visit.seat(node, side).1.seen.clone() } else { Vec::new() };
        let (turn, values) =
            (&visit.turn, Vec::from_iter(seen.iter().map(|(_, value)| value.clone())));
        let legal =
            Vec::from_iter(turn.tape.each_branch(fork).map(|branch| turn.legal_move(branch)));
        let id = DecisionId(turn.tape.tag(fork) as usize);
        // What a decision sees, and the arguments of its moves, may change along a run.
        visit.run = match self.profile.rows[turn.position.rule.0] {
            Some(row)
                if visit.run > 1 && !sees && legal.iter().all(|it| it.arguments.is_empty()) =>
            {
                visit.run.min(written.run(&turn.position, id, row))
            }
            _ => 1,
        };
        written.picks(&turn.position, (id, &values), &legal).map_err(|halt| match halt {
            Halt::Limit(limit) => limit.into(),
            Halt::Fault(mistake) => {
                let names: Vec<_> =
                    turn.tape.each_branch(fork).map(|it| turn.move_name(it)).collect();
                let legal = listing(names.iter().map(String::as_str), "and");
                let mistake = mistake.note(format!("at {}", turn.place_seeing(&seen)));
                mistake.note(format!("the legal moves there: {legal}")).into()
            }
        })
    }

    fn reply(&mut self, visit: &mut Visit, node: NodeId, side: Side) -> Result<Play, Failure> {
        if let Some(Ladder::Doubles(solver)) = &self.profile.replies
            && node == visit.tree
            && visit.turn.tape.kind(node) != Kind::Together
            && let Some(place) = solver.focused_move(&visit.key)
        {
            return Ok(Play::Move(place));
        } else if visit.replies.is_empty() {
            let new = || Tape::new(visit.key.len(), self.strategy.budget());
            let mut tape = visit.induced.take().unwrap_or_else(new);
            tape.set_end(NodeId(0));
            self.write_tree(visit, visit.tree, &mut tape)?;
            let mut ladder = self.profile.replies.take().expect("the induced game has been valued");
            let found = with_solver!(&mut ladder, solver => {
                let mut choices = Vec::new();
                let found = solver.choices(self, (&visit.key, &tape, NodeId(0)), &mut choices);
                visit.replies.extend(choices.into_iter().map(|(choice, _)| choice));
                found.map(drop)
            });
            (self.profile.replies, visit.induced) = (Some(ladder), Some(tape));
            found?;
        }
        // Both lists have each free decision once, in the order written.
        let mut pairs = visit.free.iter().zip(&visit.replies);
        let found = pairs.find(|(own, _)| **own == (node, side));
        Ok(found.expect("a decision that play reaches has been written").1.play.clone())
    }
}
