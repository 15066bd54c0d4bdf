//! The work behind the page, whether a server does it or the browser itself. It only translates:
//! from requests to the engine, and from answers to JSON Lines.
//!
//! Rules, parameters and positions arrive as text. Nothing here opens a file.
//!
//! This crate is internal: its API may change in any release.

mod blame;
mod context;
mod describe;
mod job;
mod jobs;
mod reply;
mod request;
mod route;
mod watch;

pub use context::{CachedSolution, JobContext, Reuse};
pub use request::Game;
pub use route::{
    BODY_BYTES, Lane, ROUTES, Request, Route, Unreadable, Work, built_in_games, refusal,
};
pub use watch::{TICK, Watch};
