//! One forward pass over an induced game: stage by stage, with each task on some thread. A task is
//! followed in the solver's rows where that can be done, and otherwise as a chain.
//!
//! Tasks depend on the game alone, and their results are taken in order, so nothing depends on the number
//! of threads.

use std::sync::Arc;

use bestchance_solver::{
    Game, Inflow, Kind, Ladder, Levels, Mass, Passage, Phase, Pool, Progress, RowFollower,
};

use super::chain::{Chain, Scope, Watcher};
use super::focus::Followers;
use super::loads::{Entries, Exits, Loads, Parcels};
use super::occupancy::Occupancy;
use super::profile::{InducedGame, LoadedProfile};
use super::scores::{Scores, Spread, Term, flow};
use crate::question::attempt::Failure;

/// The most tasks whose results are held at one time, for each thread.
const TASKS_PER_THREAD: usize = 64;
/// About the states that a task should have, and the work of one, as the pool counts it.
const TASK_STATES: usize = 1 << 9;
const WORK_PER_STATE: u64 = 1 << 9;
/// Rows are no longer tried once they have failed on this many more tasks than they have followed.
const FREE_FAILURES: i64 = 64;

/// What a study makes of the tasks of a tour.
pub(super) trait Study<M>: Sync {
    /// One thread's memory.
    type Scratch: Send;
    /// What is found of one task.
    type Found: Send;

    fn scratch(&self, induced: &InducedGame) -> Result<Self::Scratch, Failure>;

    /// Makes the chain of a task, with a watcher if it wants one.
    fn follow(
        &self,
        _: &mut Self::Scratch,
        follow: &mut dyn FnMut(Option<&mut Watcher>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        follow(None)
    }

    /// Looks at the chain of a task, which has this `occupancy`.
    fn look(
        &self,
        scratch: &mut Self::Scratch,
        induced: &mut InducedGame,
        chain: &Chain,
        occupancy: &Occupancy<M>,
    ) -> Result<Self::Found, Failure>;

    /// Looks at the `passage` of a task instead, if it can do without the chain. `total` turns a chance
    /// or a count from there into one over the whole game.
    fn look_at_passage(
        &self,
        _: &mut Self::Scratch,
        _: &mut InducedGame,
        _passage: &Passage,
        _total: &Total<M>,
    ) -> Result<Option<Self::Found>, Failure> {
        Ok(None)
    }
}

pub(super) type Total<'a, M> = dyn Fn(Option<usize>, [f64; 2]) -> M + 'a;

/// What else a tour is to do.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras<'a> {
    pub wants_final_fields: bool,
    /// Whether tasks may be followed in rows. That needs best play, and masses of doubles.
    pub allows_rows: bool,
    /// Whether a chain may take its moves from [rows](super::focus).
    pub allows_focus: bool,
    /// If scores are followed: their names, and the share of each task's chance that may be left on its cycles.
    pub scores: Option<(&'a Scores, f64)>,
}

/// What the tour itself finds of one task.
pub(super) struct Summary<M> {
    pub positions: u64,
    is_in_rows: bool,
    /// Whether any of its moves came from rows.
    pub has_row_moves: bool,
    pub has_traps: bool,
    /// Whether the bounds on its visits hold, if those on its entries do.
    pub holds: bool,
    /// If scores are followed: those with which it ends the game, and the chance that was lost sight of.
    pub ends: Option<(Spread<M>, f64)>,
}

struct Done<M, F> {
    summary: Summary<M>,
    found: F,
    exits: Parcels<M>,
}

/// One thread's memory. The caller's thread has the induced game's own profile.
struct Worker<'p, M, S> {
    own: Option<&'p mut LoadedProfile>,
    copy: Option<LoadedProfile>,
    replies: Option<Ladder>,
    scratch: Option<S>,
    chain: Chain,
    occupancy: Occupancy<M>,
    rows: Followers,
}

/// Shows `take` each task of `induced` in order, until it gives false. Fractions end a tour at its first cycle.
pub(super) fn tour<M: Mass, S: Study<M>>(
    induced: &mut InducedGame,
    (study, extras): (&S, Extras),
    take: &mut dyn FnMut(Summary<M>, S::Found) -> bool,
) -> Result<(), Failure> {
    let InducedGame { strategy, profile } = induced;
    let (terms, budget) = (profile.terms.clone(), strategy.budget().clone());
    let words = strategy.game().key_words();
    let mut tour = strategy.tour(&terms.game_key(&terms.start, words))?;
    let replies = Vec::from_iter(
        (0..budget.threads()).map(|_| profile.replies.as_ref().and_then(Ladder::fork)),
    );
    let can_share = profile.replies.is_none() || replies[0].is_some();
    let (mut pool, levels) =
        (Pool::new(strategy.copier().filter(|_| can_share), &budget), tour.levels.clone());
    let mut own = Some(&mut **profile);
    let mut workers = Vec::from_iter(replies.into_iter().map(|replies| {
        let (chain, occupancy) = (Chain::new(terms.start.len(), &budget), Occupancy::new());
        Worker {
            own: own.take(),
            copy: None,
            replies,
            scratch: None,
            chain,
            occupancy,
            rows: Followers::default(),
        }
    }));
    let mut start = Exits::new(&levels, terms.start.len(), &budget);
    start.add(&terms.start, M::ONE, extras.scores.map(|_| vec![Term::START]))?;
    for (line, parcel) in start.pack().each() {
        tour.entry(line, Vec::new)?.push(parcel);
    }
    let (mut positions, mut states_per_line) = (0, TASK_STATES);
    // The tasks that rows have followed, less those that they could not.
    let mut lead_of_rows = if extras.allows_rows { FREE_FAILURES } else { -1 };
    while let Some(leg) = tour.next_leg() {
        let (before, tries_rows) = (positions, lead_of_rows >= 0);
        for tasks in
            leg.tasks(TASK_STATES / states_per_line).chunks(TASKS_PER_THREAD * budget.threads())
        {
            let mut results = Vec::from_iter(tasks.iter().map(|_| None));
            let work = WORK_PER_STATE
                * (states_per_line * tasks.iter().map(|it| it.len()).sum::<usize>()) as u64;
            let all = tasks.iter().zip(&mut results);
            pool.share(
                (&mut **strategy, &mut workers),
                |it| it,
                work,
                all,
                |strategy, worker, (task, result)| {
                    let Worker { own, copy, replies, scratch, chain, occupancy, rows } = worker;
                    if own.is_none() && copy.is_none() {
                        copy.insert(LoadedProfile::of(terms.clone(), strategy)?).replies =
                            replies.take();
                    }
                    let profile =
                        own.as_deref_mut().or(copy.as_mut()).expect("a worker has a profile");
                    let induced = &mut InducedGame { strategy, profile };
                    let scratch = match scratch {
                        Some(scratch) => scratch,
                        none => none.insert(study.scratch(induced)?),
                    };
                    let entries = Entries::of(&leg, task, &levels);
                    let task = Task { entries, levels: &levels, level: leg.level, extras };
                    if tries_rows {
                        *result = task.run_in_rows(induced, (study, scratch), &mut rows.own)?;
                    }
                    if result.is_none() {
                        *result =
                            Some(task.run(induced, (study, scratch), (chain, rows), occupancy)?);
                    }
                    Ok::<_, Failure>(())
                },
            )?;
            for Done { summary, found, exits } in results.into_iter().flatten() {
                positions += summary.positions;
                lead_of_rows += if summary.is_in_rows { 1 } else { -1 };
                let goes_on = summary.holds || !M::IS_EXACT;
                if !take(summary, found) || !goes_on {
                    return Ok(());
                }
                for (line, parcel) in exits.each() {
                    tour.entry(line, Vec::new)?.push(parcel);
                }
            }
            budget.report(Progress::new(Phase::Following, positions));
        }
        states_per_line = ((positions - before) as usize / leg.entries.loads.len()).max(1);
    }
    Ok(())
}

struct Task<'a, M> {
    entries: Entries<M>,
    levels: &'a Levels,
    level: i64,
    extras: Extras<'a>,
}

impl<M: Mass> Task<'_, M> {
    fn run_in_rows<S: Study<M>>(
        &self,
        induced: &mut InducedGame,
        (study, scratch): (&S, &mut S::Scratch),
        rows: &mut RowFollower,
    ) -> Result<Option<Done<M, S::Found>>, Failure> {
        let (terms, words) = (&induced.profile.terms, induced.strategy.game().key_words());
        let (Entries { firsts, lengths, loads }, mut keys) =
            (&self.entries, self.entries.firsts.clone());
        keys.chunks_exact_mut(terms.start.len()).for_each(|key| terms.flags.write(0, key));
        let visits = Vec::from_iter(loads.visits.iter().map(M::ends));
        let mut rest = &visits[..];
        let pairs =
            firsts.chunks_exact(terms.start.len()).zip(keys.chunks_exact(terms.start.len()));
        let inflows = pairs.zip(lengths).map(|((own, key), &length)| Inflow {
            key: &key[..words],
            is_swapped: terms.is_swapped(own),
            visits: rest.split_off(..length).expect("each entry has its visits"),
        });
        let (inflows, scores) = (Vec::from_iter(inflows), self.extras.scores.map(|it| it.0));
        let passage = induced.strategy.in_doubles().map(|(solver, game)| {
            solver.passage((game, rows), self.levels, &inflows, scores.is_some())
        });
        let Some(passage) = passage.transpose()?.flatten() else { return Ok(None) };
        let total = |entry: Option<usize>, own: [f64; 2]| {
            M::between(entry.map_or(own, |entry| visits[entry].times(&own)))
        };
        let Some(found) = study.look_at_passage(scratch, induced, &passage, &total)? else {
            return Ok(None);
        };
        let (InducedGame { strategy, profile }, mut spreads) = (induced, Vec::new());
        for (terms, scores) in loads.scores.iter().filter_map(|it| Some((it, scores?))) {
            spreads.push(Arc::new(Spread::of(terms, scores, strategy.budget())?));
        }
        let (mut key, mut ends) = (profile.terms.start.clone(), Vec::new());
        let mut exits = Exits::new(self.levels, key.len(), strategy.budget());
        exits.reserve(passage.exits.iter().map(|exit| rows.chances(exit).len()).sum())?;
        for (outflow, own) in passage.outflows.iter().zip(passage.keys.chunks_exact(words)) {
            let term = |entry: usize| Term {
                spread: Some(spreads[entry].clone()),
                gain: outflow.gain,
                chance: M::between(outflow.chance),
            };
            let term = outflow.entry.map(term);
            let Some(ending) = outflow.ending else {
                profile.terms.write_key(own, outflow.is_swapped, &mut key);
                exits.add(
                    &key,
                    total(outflow.entry, outflow.chance),
                    term.map(|term| vec![term]),
                )?;
                continue;
            };
            if let Some((term, scores)) = term.zip(scores) {
                let pool = &mut profile.fractions;
                let payoff = InducedGame::seated(
                    strategy,
                    (Kind::End, ending.payoff),
                    outflow.is_swapped,
                    pool,
                )?;
                ends.push(Term {
                    gain: scores.sum(term.gain, scores.rename(payoff, pool)?)?,
                    ..term
                });
            }
        }
        for (exit, own) in passage.exits.iter().zip(passage.exit_keys.chunks_exact(words)) {
            profile.terms.write_key(own, exit.is_swapped, &mut key);
            exits.add_stretch(&key, rows.chances(exit).iter().copied().map(M::between))?;
        }
        let ends = scores.map(|scores| Spread::of(&ends, scores, strategy.budget())).transpose()?;
        let (positions, ends) = (passage.positions, ends.map(|ends| (ends, 0.0)));
        let summary = Summary {
            positions,
            is_in_rows: true,
            has_row_moves: true,
            has_traps: false,
            holds: true,
            ends,
        };
        Ok(Some(Done { summary, found, exits: exits.pack() }))
    }

    fn run<S: Study<M>>(
        &self,
        induced: &mut InducedGame,
        (study, scratch): (&S, &mut S::Scratch),
        (chain, rows): (&mut Chain, &mut Followers),
        occupancy: &mut Occupancy<M>,
    ) -> Result<Done<M, S::Found>, Failure> {
        let (all, Loads { visits, scores: entries }) =
            (self.entries.keys(self.levels), &self.entries.loads);
        let keys = Vec::from_iter(all.chunks_exact(induced.profile.terms.start.len()));
        let is_exit = |key: &[u64]| self.levels.of(key) != self.level;
        let (wants_final_fields, mut has_row_moves) = (self.extras.wants_final_fields, false);
        study.follow(scratch, &mut |watch| {
            let judges = watch.is_some();
            let follow = |induced: &mut InducedGame| {
                chain.follow(
                    induced,
                    &keys,
                    &mut Scope { is_exit: &is_exit, wants_final_fields, watch },
                )
            };
            match self.extras.allows_focus {
                true => induced.focused((&keys, judges), rows, follow).map(|it| has_row_moves = it),
                false => follow(induced),
            }
        })?;
        let holds = occupancy.find(chain, visits.iter().cloned())?;
        let (found, mut terms) = (study.look(scratch, induced, chain, occupancy)?, Vec::new());
        let mut summary = Summary {
            positions: chain.order.len() as u64,
            is_in_rows: false,
            has_row_moves,
            has_traps: chain.has_traps(),
            holds,
            ends: None,
        };
        if let Some((scores, enough)) = self.extras.scores.filter(|_| holds || !M::IS_EXACT) {
            let entries = Vec::from_iter(entries.iter().map(|terms| &terms[..]));
            let flow = flow((chain, &occupancy.weights), &entries, scores, enough)?;
            (terms, summary.ends) = (flow.exits, Some((flow.ends, flow.left)));
        }
        let (mut exits, mut terms) =
            (Exits::new(self.levels, keys[0].len(), chain.budget()), terms.into_iter());
        for (state, _) in chain.states.loads.iter().enumerate().filter(|it| it.1.is_exit) {
            let scores = self.extras.scores.map(|_| terms.next().unwrap_or_default());
            exits.add(chain.states.key(state), occupancy.visits[state].clone(), scores)?;
        }
        Ok(Done { summary, found, exits: exits.pack() })
    }
}
