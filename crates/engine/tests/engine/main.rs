//! The engine on whole games: known answers, hard numbers and damaged rules.

mod classics;
mod conquest;
mod damage;
mod drafts;
mod fixed_core;
mod keep;
mod language;
mod layout;
mod mutations;
mod numbers;
mod rewording;
mod solved_once;
mod stages;
mod support;
mod table_games;
mod unreachable;
