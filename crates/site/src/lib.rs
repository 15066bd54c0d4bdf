//! What one worker of the site runs: a request at a time, with the last whole solution kept for the next.
//!
//! The page has the pool of workers, in `page/src/site` of `crates/web`. It ends a job by ending its worker.
#![cfg(target_family = "wasm")]

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use bestchance_api::{
    CachedSolution, Game, JobContext, ROUTES, Request, Reuse, TICK, Watch, built_in_games, refusal,
};
use bestchance_engine::Budget;
use bestchance_platform::{Instant, receive, send, watched};

/// A game's solution, and the budget that it draws on.
struct Kept {
    game: Game,
    budget: Budget,
    solution: CachedSolution,
}

thread_local! {
    static KEPT: Cell<Option<Kept>> = const { Cell::new(None) };
}

/// Replies to the host's message, which is a route's name, a line break and a body. The job may spend
/// these `milliseconds` and `mebibytes`. Tells whether a solution of its game is kept.
// SAFETY: nothing else has this name.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn answer(milliseconds: u32, mebibytes: u32) -> bool {
    let (message, earlier) = (receive(), KEPT.take());
    let mut parts = message.splitn(2, |&byte| byte == b'\n');
    let [name, body] = [(); 2].map(|()| parts.next().unwrap_or_default());
    let (line, kept) =
        match ROUTES.iter().find(|it| it.name.as_bytes() == name).map(|it| it.read(body)) {
            Some(Ok(request)) => {
                let time = Duration::from_millis(milliseconds.into());
                run(request, earlier, (time, (mebibytes as usize).saturating_mul(1 << 20)))
            }
            Some(Err(unreadable)) => (refusal(unreadable.to_string()), None),
            None if name == b"games" => (built_in_games(), None),
            None => (refusal("there is no such route".to_owned()), None),
        };
    send(&line);
    let is_kept = kept.is_some();
    KEPT.set(kept);
    is_kept
}

fn run(
    Request { game, reuse, work }: Request,
    earlier: Option<Kept>,
    (time, bytes): (Duration, usize),
) -> (String, Option<Kept>) {
    let mut earlier = earlier.filter(|it| it.game == game);
    let unused = earlier.take_if(|_| reuse == Reuse::Never);
    let (cache_budget, mut cache) = earlier
        .map_or_else(|| (Budget::new(None, bytes), None), |it| (it.budget, Some(it.solution)));
    let (started, cells) = (Instant::now(), Arc::default());
    let budget = cache_budget.until(started + time);
    let mut watch = Watch::new(budget.clone(), Arc::clone(&cells), started);
    let mut context = JobContext {
        game: &game,
        budget,
        cache_budget: cache_budget.clone(),
        cells: &cells,
        cache: &mut cache,
    };
    let look = move || send(&watch.tick().unwrap_or_else(|last| last));
    let line = watched(TICK, look, || work(&mut context, started));
    let solution = cache.filter(|_| cache_budget.check_time().is_ok());
    (line, solution.map(|solution| Kept { game, budget: cache_budget, solution }).or(unused))
}
