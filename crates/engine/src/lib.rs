//! Loads games, solves them, and answers questions about them in their authors' names.
//!
//! Rules may nest deeply, so run everything here on a thread with [`STACK_BYTES`] of stack.
//!
//! This crate is internal: its API may change in any release.

mod game;
mod loading;
mod question;
mod report;
mod secrets;
mod session;
mod solution;
mod study;
pub mod supervisor;
mod table;

pub use bestchance_lang::limits::FILE_BYTES;
pub use bestchance_lang::program::{Chooser, Players, Position, Program};
pub use bestchance_lang::{
    Cause, Diagnostic, Entry, Form, Given, GivenKind, ListForm, Outline, Question, Role, Setting,
    Source, Span, Type, Value, parse_fraction, parse_number,
};
pub use bestchance_platform::{Instant, STACK_BYTES, cores};
pub use bestchance_prism as prism;
pub use bestchance_saved::{Checkpointing, discard_drafts};
pub use bestchance_solver::{
    Account, Bounds, Budget, Endless, Fraction, Limit, Measure, Method, Owner, Phase, Prime,
    Progress, Side,
};
pub use game::best_play::BestPlay;
pub use game::cases::{Case, Problem};
pub use game::files::{Family, Loaded, Proved, Verified, is_built_in, verify};
pub use game::output::{OutputFile, save_target};
pub use game::probe::{Probed, probe};
pub use game::specification::GameSpec;
pub use loading::built_in::{BUILT_IN, BuiltIn};
pub use loading::content::is_model_text;
pub use loading::input::{check_room_to_parse, read_input, read_positions};
pub use loading::machine::{budget_within, memory_limit};
pub use loading::parameters::{parse_parameters, read_parameters};
pub use loading::rules::{load, rules_of};
pub use loading::text::{printable, read_file, read_properties, read_text};
pub use question::answer::{Answer, Belief, Decision, Figure, Filtered, Knowledge, Move, Printed};
pub use question::attempt::{Failure, Tried};
pub use question::cut_off::Caveat;
pub use question::explanation::{Explanation, LineWork};
pub use question::growth::{after_positions, counted, limit_message, with_separators};
pub use question::moves::ranked_moves;
pub use question::roles::Player;
pub use report::results;
pub use report::{number, wording};
pub use secrets::SecretStrategy;
pub use secrets::deal::Deal;
pub use secrets::rows::{SecretRow, write_efg};
pub use session::{Event, Names, Next, Outcome, Prompt, Reckoning, Reply, Seating, Session};
pub use solution::{Keep, Options, Solution, Strategy, ask_once, refine};
pub use study::{
    Card, CardRequest, CardTable, Cards, Comparison, Confusion, Cumulative, Datum, Distribution,
    Length, Mistake, Policy, Results, Rolled, Row, Selection, Simulation, Stats, StrategyProfile,
    Visits, columns, needs_lines, roll,
};
pub use table::{
    Axis, Cell, Fastest, Goal, Grid, Reached, Shown, Sweep, ValueTable, first_to_reach, histogram,
};
pub use table::{CellLimits, solve_cells};
