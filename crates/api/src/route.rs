//! The routes, and the way from a body to its reply. Pages and scripts rely on them.

use std::fmt;

use bestchance_engine::results::{self, Games, Status, timed_line};
use bestchance_engine::supervisor::catch_panic;
use bestchance_engine::{BUILT_IN, Cause, FILE_BYTES, Instant};
use serde::Serialize;

use crate::context::{JobContext, Reuse};
use crate::job::Job;
use crate::jobs;
use crate::reply::{Brief, Failed};
use crate::request::{Game, split};

/// Room for the largest rules, with their escapes, and their parameters.
pub const BODY_BYTES: usize = 4 << 20;

/// The workers that a route is for. Checks have their own, so that the editor answers during a solve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Work that only reads the rules.
    Checks,
    /// All other work.
    Solves,
}

/// One kind of request for work on a game.
pub struct Route {
    /// What follows `/api/`.
    pub name: &'static str,
    /// Who does its work.
    pub lane: Lane,
    parse: fn(&[u8]) -> serde_json::Result<Request>,
}

/// All of them.
pub const ROUTES: &[Route] = &[
    Route::new::<jobs::Check>("check", Lane::Checks),
    Route::new::<jobs::Axes>("axes", Lane::Checks),
    Route::new::<jobs::Values>("values", Lane::Checks),
    Route::new::<jobs::Solve>("solve", Lane::Solves),
    Route::new::<jobs::Replies>("replies", Lane::Solves),
    Route::new::<jobs::Card>("card", Lane::Solves),
    Route::new::<jobs::Dice>("dice", Lane::Solves),
    Route::new::<jobs::Map>("map", Lane::Solves),
    Route::new::<jobs::Sweep>("sweep", Lane::Solves),
    Route::new::<jobs::Stats>("stats", Lane::Solves),
    Route::new::<jobs::Play>("play", Lane::Solves),
    Route::new::<jobs::Deal>("deal", Lane::Solves),
];

/// Does a job that was asked for at this moment, and gives the last line of its reply.
pub type Work = Box<dyn FnOnce(&mut JobContext, Instant) -> String + Send>;

/// A body that has been read.
pub struct Request {
    /// What it is about.
    pub game: Game,
    /// How it uses a worker's cached solution.
    pub reuse: Reuse,
    /// Its job.
    pub work: Work,
}

/// Why a body is no request.
#[derive(Debug)]
pub enum Unreadable {
    /// It is not JSON, or has the wrong keys.
    Malformed(serde_json::Error),
    /// It has more than [`BODY_BYTES`].
    LargeBody,
    /// Its rules are larger than a file of them may be.
    LargeRules,
}

impl Route {
    const fn new<J: Job>(name: &'static str, lane: Lane) -> Self {
        let parse = |body: &[u8]| {
            let (game, job) = split::<J>(body)?;
            let reuse = job.reuse();
            Ok(Request {
                game,
                reuse,
                work: Box::new(|context, started| reply(job, context, started)),
            })
        };
        Self { name, lane, parse }
    }

    /// The request in `body`.
    pub fn read(&self, body: &[u8]) -> Result<Request, Unreadable> {
        if body.len() > BODY_BYTES {
            return Err(Unreadable::LargeBody);
        }
        let request = (self.parse)(body).map_err(Unreadable::Malformed)?;
        if request.game.rules().len() > FILE_BYTES {
            Err(Unreadable::LargeRules)
        } else {
            Ok(request)
        }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (subject, bytes) = match self {
            Self::Malformed(error) => return write!(out, "the request cannot be read: {error}"),
            Self::LargeBody => ("the request is", BODY_BYTES),
            Self::LargeRules => ("the rules are", FILE_BYTES),
        };
        write!(out, "{subject} larger than the limit of {} MiB", bytes >> 20)
    }
}

fn reply(job: impl Job, context: &mut JobContext, started: Instant) -> String {
    let (failure, drops_cache) = match catch_panic(|| job.run(context)) {
        Ok(Ok(reply)) => return timed_line(&reply, started),
        // A solution that has filled its memory would fail every later question too.
        Ok(Err(failure)) => {
            let is_limit = failure.diagnostic.cause == Cause::Limit;
            (failure, is_limit)
        }
        Err(bug) => (bug, true),
    };
    if drops_cache {
        *context.cache = None;
    }
    timed_line(&Failed::from(failure), started)
}

/// The reply to `GET /api/games`.
pub fn built_in_games() -> String {
    results::line(&Games::from(BUILT_IN))
}

/// The reply to a request that is turned down before any rules are read.
pub fn refusal(message: String) -> String {
    #[derive(Serialize)]
    struct Reply {
        status: Status,
        error: Brief,
    }
    results::line(&Reply { status: Status::Refused, error: Brief { message } })
}
