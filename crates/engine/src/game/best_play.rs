//! The best strategy of any game, with secrets or without.

use std::sync::Arc;

use bestchance_lang::{Diagnostic, Program, Question};
use bestchance_solver::Budget;

use crate::question::answer::Answer;
use crate::question::attempt::Failure;
use crate::secrets::SecretStrategy;
use crate::solution::Strategy;
use crate::study::{Comparison, Simulation, StrategyProfile};

/// The best strategy of a game, and the questions that both kinds answer.
pub enum BestPlay {
    /// Each position has a value.
    Open(Box<Strategy>),
    /// The game has secrets.
    Secret(Box<SecretStrategy>),
}

impl BestPlay {
    /// The game.
    pub fn program(&self) -> &Arc<Program> {
        match self {
            Self::Open(it) => it.program(),
            Self::Secret(it) => it.program(),
        }
    }

    /// What its work may spend.
    pub fn budget(&self) -> &Budget {
        match self {
            Self::Open(it) => it.budget(),
            Self::Secret(it) => it.budget(),
        }
    }

    /// The strategy for `what` a user has asked for, which needs a value at each position.
    pub fn open(&mut self, what: &str) -> Result<&mut Strategy, Diagnostic> {
        match self {
            Self::Open(it) => Ok(it),
            Self::Secret(it) => Err(it.program().refusal_for_secrets(what)),
        }
    }

    /// The answer to `question`.
    pub fn ask(&mut self, question: &Question) -> Result<Answer, Failure> {
        match self {
            Self::Open(it) => it.ask(question),
            Self::Secret(it) => it.ask(question),
        }
    }

    /// Holds a strategy against the best one, with up to the `most` costly of its mistakes.
    pub fn compare(
        &mut self,
        strategies: &StrategyProfile,
        most: usize,
    ) -> Result<Comparison, Failure> {
        match self {
            Self::Open(it) => it.compare(strategies, most),
            Self::Secret(it) => it.compare(strategies),
        }
    }

    /// Plays `games` games of `strategies`, at least one. The same `seed` gives the same games.
    pub fn simulate(
        &mut self,
        strategies: &StrategyProfile,
        games: u64,
        seed: u64,
    ) -> Result<Simulation, Failure> {
        match self {
            Self::Open(it) => it.simulate(strategies, games, seed),
            Self::Secret(it) => it.simulate(strategies, games, seed),
        }
    }
}
