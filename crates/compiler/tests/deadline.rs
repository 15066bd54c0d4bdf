//! Compiling keeps to the time limit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bestchance_compiler::Compiled;
use bestchance_lang::{Source, check};
use bestchance_solver::{Budget, Halt, Limit};

#[test]
fn working_out_constants_stops_at_the_deadline() {
    // All of these together take minutes.
    let body = "let a = len(long + [1])\n".repeat(30_000);
    let rules = format!("const long = 1 to 3000000\nposition p {{\n{body}win\n}}\nstart p");
    let program = Arc::new(check(&Source::file("test.game", &rules), &[]).unwrap());
    let deadline = Instant::now() + Duration::from_millis(200);
    let compiled = Compiled::new(program, &Budget::new(Some(deadline), usize::MAX));
    assert!(matches!(compiled, Err(Halt::Limit(Limit::Time))));
    assert!(deadline.elapsed() < Duration::from_secs(20));
}
