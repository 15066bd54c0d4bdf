//! One question about a game: its turns in the author's names, its answer, and why it has none.

pub(crate) mod adviser;
pub(crate) mod answer;
pub(crate) mod attempt;
pub(crate) mod cut_off;
pub(crate) mod explanation;
pub(crate) mod growth;
pub(crate) mod moves;
pub(crate) mod opening;
pub(crate) mod perturbation;
pub(crate) mod query;
pub(crate) mod query_solver;
pub(crate) mod roles;
pub(crate) mod story;
pub(crate) mod turn;
