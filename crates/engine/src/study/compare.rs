//! Holds a strategy against the best one.

use std::collections::BTreeMap;

use bestchance_solver::{Bounds, NodeId, Play, Side, Stop};
use serde::Serialize;

use super::StrategyProfile;
use super::chain::{Chain, Made, Watcher};
use super::measure::measure;
use super::occupancy::Occupancy;
use super::profile::{Conduct, InducedGame, LoadedProfile, Visit, mix_of};
use super::tour::{Extras, Study, tour};
use crate::question::adviser::Mix;
use crate::question::answer::Figure;
use crate::question::attempt::Failure;
use crate::solution::{Keep, Options, Strategy};

/// How a strategy does, for the player of a [`StrategyProfile`].
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Its value.
    pub value: Figure,
    /// The most that any strategy gets in its place.
    pub optimum: Figure,
    /// How much worse than that it does.
    pub loss: Figure,
    /// The value under best play by all. It is the optimum, unless the opponent's play is given.
    pub game_value: Figure,
    /// Where it loses most in a game, the worst first.
    pub mistakes: Vec<Mistake>,
    /// All its mistakes by the move played and the move wanted, the costliest first.
    pub confusions: Vec<Confusion>,
    /// Whether it makes none, listed or not.
    pub is_flawless: bool,
    /// Whether play can go on for ever under it.
    pub may_be_endless: bool,
    /// False if the best and the worst that the players could bring about together are the same,
    /// as far as the precision tells.
    pub choices_matter: bool,
}

/// A decision at which a strategy is proved to give something up.
#[derive(Clone, Debug)]
pub struct Mistake {
    /// The position and what is seen, as `--at` names them.
    pub place: String,
    /// The moves that it plays, each with its chance.
    pub played: Vec<(String, f64)>,
    /// The same for the best strategy.
    pub best: Vec<(String, f64)>,
    /// What it gives up each time, if all later play is the best.
    pub cost: Bounds,
    /// About how often a game comes here.
    pub visits: f64,
}

/// The mistakes in which a strategy plays one move in place of another.
#[derive(Clone, Debug, Serialize)]
pub struct Confusion {
    /// The move that it plays, or "a mix".
    pub played: String,
    /// The same for the best strategy.
    pub best: String,
    /// About what they give up in a game, together.
    pub loss: f64,
    /// About how often a game comes to one.
    pub visits: f64,
    /// How many decisions they are.
    pub decisions: u64,
}

/// By the move played and the move wanted.
#[derive(Default)]
struct Confusions(BTreeMap<[String; 2], (f64, f64, u64)>);

impl Confusions {
    fn add(&mut self, names: [String; 2], (loss, visits, decisions): (f64, f64, u64)) {
        let own = self.0.entry(names).or_default();
        *own = (own.0 + loss, own.1 + visits, own.2 + decisions);
    }

    fn costliest(self, most: usize) -> Vec<Confusion> {
        let each = |([played, best], (loss, visits, decisions)): ([String; 2], _)| Confusion {
            played,
            best,
            loss,
            visits,
            decisions,
        };
        let mut all = Vec::from_iter(self.0.into_iter().map(each));
        all.sort_by(|a, b| b.loss.total_cmp(&a.loss));
        all.truncate(most);
        all
    }
}

/// A mistake in the turn of a state, and the chance that the turn comes to it.
struct Slip {
    state: u32,
    at: (NodeId, Side),
    cost: f64,
    reach: f64,
    /// What is played, and what is wanted.
    names: [String; 2],
}

/// A slip with the key of its position, and about how often a game comes to it.
struct Ranked {
    key: Vec<u64>,
    slip: Slip,
    visits: f64,
}

/// Keeps the `most` costly of `slips`, the worst first.
fn keep_worst(slips: &mut Vec<Ranked>, most: usize) {
    let rank = |it: &Ranked| (it.visits * it.slip.cost.min(1e100), it.slip.cost);
    slips.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).expect("a rank is a number"));
    slips.truncate(most);
}

/// Finds so many of the costliest slips of each task.
struct Critic(usize);

impl Study<[f64; 2]> for Critic {
    type Scratch = Vec<Slip>;
    type Found = (Vec<Ranked>, Confusions);

    fn scratch(&self, _: &InducedGame) -> Result<Vec<Slip>, Failure> {
        Ok(Vec::new())
    }

    fn follow(
        &self,
        slips: &mut Vec<Slip>,
        follow: &mut dyn FnMut(Option<&mut Watcher>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        follow(Some(&mut |induced, visit, made| induced.note_slip(visit, made, slips)))
    }

    fn look(
        &self,
        slips: &mut Vec<Slip>,
        _: &mut InducedGame,
        chain: &Chain,
        occupancy: &Occupancy<[f64; 2]>,
    ) -> Result<Self::Found, Failure> {
        let mut confusions = Confusions::default();
        let ranked = |mut slip: Slip| {
            let [lower, upper] = occupancy.visits[slip.state as usize];
            let visits = slip.reach * lower.midpoint(upper);
            let loss = if visits > 0.0 { visits * slip.cost } else { 0.0 };
            confusions.add(std::mem::take(&mut slip.names), (loss, visits, 1));
            Ranked { key: Vec::new(), visits, slip }
        };
        let mut worst = Vec::from_iter(slips.drain(..).map(ranked));
        keep_worst(&mut worst, self.0);
        worst.iter_mut().for_each(|it| it.key = chain.states.key(it.slip.state as usize).to_vec());
        Ok((worst, confusions))
    }
}

impl Strategy {
    /// How the policy of `strategies` does, with up to `most` of its mistakes.
    pub fn compare(
        &mut self,
        strategies: &StrategyProfile,
        most: usize,
    ) -> Result<Comparison, Failure> {
        let profile = &mut LoadedProfile::new(self, strategies)?;
        let (game_value, side) = (profile.terms.optimum.clone(), profile.terms.side);
        let mut induced = InducedGame { strategy: self, profile };
        induced.require_a_best_strategy()?;
        let value = induced.value()?;
        let (mut mistakes, confusions, may_be_endless) = induced.mistakes(most.max(1))?;
        let is_flawless = mistakes.is_empty();
        mistakes.truncate(most);
        let optimum = match strategies.against {
            None => game_value.clone(),
            Some(_) => {
                induced.profile.terms.conducts[0] = Conduct::Free(side);
                induced.value()?
            }
        };
        let loss =
            if side == Side::Maximiser { optimum.minus(&value) } else { value.minus(&optimum) };
        let is_costly = Bounds::of_doubles(0.0, 0.0).is_below(&loss.bounds);
        let choices_matter = is_costly || induced.can_choices_matter()?;
        Ok(Comparison {
            value,
            optimum,
            loss,
            game_value,
            mistakes,
            confusions: confusions.costliest(most),
            is_flawless,
            may_be_endless,
            choices_matter,
        })
    }
}

impl InducedGame<'_> {
    /// Solves the game with every decision made for one side, and then for the other.
    pub(super) fn can_choices_matter(&mut self) -> Result<bool, Failure> {
        let (options, budget) = (
            Options { keep: Keep::Answer, ..self.strategy.options() },
            self.strategy.budget().clone(),
        );
        let mut extremes = Vec::new();
        for side in Side::BOTH {
            self.profile.terms.conducts = [Conduct::Free(side), Conduct::Free(side)];
            match measure(self, options, &budget) {
                Ok((figure, _)) => extremes.push(figure),
                // A lone player can choose to go round a cycle.
                Err(Stop::NoMethod) => return Ok(true),
                Err(stop) => return Err(stop.into()),
            }
        }
        Ok(extremes[1].bounds.is_below(&extremes[0].bounds)
            || extremes[0].exact != extremes[1].exact)
    }

    /// The `most` costly mistakes, the sums of all, and whether play may be endless.
    fn mistakes(&mut self, most: usize) -> Result<(Vec<Mistake>, Confusions, bool), Failure> {
        let (mut worst, mut confusions, mut has_traps) = (Vec::new(), Confusions::default(), false);
        tour(
            self,
            (&Critic(most), Extras { allows_focus: true, ..Extras::default() }),
            &mut |summary, (mut slips, own)| {
                own.0.into_iter().for_each(|(names, sums)| confusions.add(names, sums));
                has_traps |= summary.has_traps;
                worst.append(&mut slips);
                if worst.len() / 2 > most {
                    keep_worst(&mut worst, most);
                }
                true
            },
        )?;
        keep_worst(&mut worst, most);
        let told = worst.iter().map(|own| self.visit(&own.key, |it, visit| it.mistake(visit, own)));
        let mistakes = told.collect::<Result<_, _>>()?;
        Ok((mistakes, confusions, has_traps))
    }

    fn mistake(
        &mut self,
        visit: &mut Visit,
        Ranked { slip, visits, .. }: &Ranked,
    ) -> Result<Mistake, Failure> {
        let (node, side) = slip.at;
        let (played, best) =
            (mix_of(&self.play(visit, node, side)?), mix_of(&self.best(visit, node, side)?));
        self.name(visit)?;
        let (turn, seat) = visit.seat(node, side);
        let cost = self.strategy.consult(&turn.key, |it| it.cost(turn, slip.at, &played))?;
        let branches = turn.tape.branches(seat.fork);
        let named = |mix: Mix| {
            mix.into_iter()
                .map(|(at, share)| (turn.move_name(branches[at]), share.to_f64().value()))
                .collect()
        };
        Ok(Mistake {
            place: turn.place_seeing(&seat.seen),
            played: named(played),
            best: named(best),
            cost,
            visits: *visits,
        })
    }

    fn note_slip(
        &mut self,
        visit: &mut Visit,
        made: Made,
        slips: &mut Vec<Slip>,
    ) -> Result<(), Failure> {
        let Made { state, at: (node, side), play, reach } = made;
        if !self.is_own(visit, side) {
            return Ok(());
        }
        let best = self.best(visit, node, side)?;
        let are_moves = matches!((play, &best), (Play::Move(_), Play::Move(_)));
        if *play == best || !are_moves && mix_of(play) == mix_of(&best) {
            return Ok(());
        }
        // Branches that meet again write the same decision several times.
        if slips.last().is_some_and(|slip| slip.state == state) {
            self.name(visit)?;
            let sight = visit.seat(node, side).1.sight.clone();
            let mut earlier = slips.iter_mut().rev().take_while(|slip| slip.state == state);
            if let Some(same) =
                earlier.find(|it| it.at.1 == side && visit.seat(it.at.0, side).1.sight == sight)
            {
                same.reach += reach;
                return Ok(());
            }
        }
        let cost = self
            .strategy
            .consult(&visit.turn.key, |it| it.cost(&visit.turn, made.at, &mix_of(play)))?;
        if cost.lower() > 0.0 {
            self.name(visit)?;
            let (turn, is_reply) =
                (&visit.turn, visit.sides(node).len() > 1 && side == Side::Minimiser);
            let fork = if is_reply { turn.tape.next(node) } else { node };
            let names = [play, &best].map(|play| match mix_of(play)[..] {
                [(place, _)] => turn.move_name(turn.tape.branches(fork)[place]),
                _ => "a mix".to_owned(),
            });
            slips.push(Slip { state, at: made.at, cost: cost.middle(), reach, names });
        }
        Ok(())
    }
}
