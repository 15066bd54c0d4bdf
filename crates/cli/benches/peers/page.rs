//! Times the web page in Chromium, from a change in a control until its result is drawn.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::case::Program;
use crate::{Measure, Outcome, process};

const ROUNDS: usize = 15;
const ALLOWANCE_SECONDS: f64 = 0.1;
const SITE_TIMES_AS_LONG: f64 = 3.0;
const SITE_MEGABYTES: f64 = 2.5;
/// A game that takes no time, and displaces the solution of the one before it.
const IDLE_LINK: &str = "#game=last_throw";

/// The name of each case, and what measures it.
pub const CASES: [(&str, Measure); 7] = [
    ("page on conquest 50 v 20,20,20", parameter),
    ("page with a slider of pig's map", slider),
    ("site's download", download),
    ("site on conquest 100 v 40,40,40", || {
        let values = r#"{"armies":"100","opponent":["40","40","40"]}"#;
        on_site("conquest", values, ROUNDS)
    }),
    ("site on pig to 100", || on_site("pig", r#"{"target":"100"}"#, ROUNDS)),
    ("site on duel 500 HP", || {
        on_site("duel", &include_str!("rules/duel_500.json").replace('\n', ""), ROUNDS)
    }),
    ("site on yahtzee", || on_site("yahtzee", "{}", 3)),
];

/// A process that is spoken to in lines, and ended when it is dropped.
struct Partner {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Partner {
    fn new(command: &mut Command) -> Outcome<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        Ok(Self { child, lines })
    }

    fn line(&mut self) -> Outcome<String> {
        Ok(self.lines.next().ok_or("the server or the browser has ended")??)
    }
}

impl Drop for Partner {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A browser with the page open, and its server unless it is on the site.
struct Page {
    browser: Partner,
    _server: Option<Partner>,
}

impl Drop for Page {
    /// The driver closes the browser at the end of its input. Killing it would leave that running.
    fn drop(&mut self) {
        drop(self.browser.child.stdin.take());
        let _ = self.browser.child.wait();
    }
}

impl Page {
    /// Opens `link` at `tab`, unless the page's tools are missing.
    fn open(link: &str, tab: &str) -> Outcome<Option<Self>> {
        let arguments = ["serve", "--port", "0", "--threads", "2"];
        let mut server =
            Partner::new(Command::new(env!("CARGO_BIN_EXE_bestchance")).args(arguments))?;
        let address = server.line()?.rsplit(' ').next().unwrap_or_default().to_owned() + link;
        Self::visit(&address, tab, Some(server))
    }

    fn visit(address: &str, tab: &str, server: Option<Partner>) -> Outcome<Option<Self>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../web/page");
        if !folder.join("node_modules").is_dir() {
            println!("  skipped: `.ci/web` installs the browser and its driver");
            return Ok(None);
        }
        let mut browser = Partner::new(
            Command::new("node").args(["bench.js", address, tab]).current_dir(folder),
        )?;
        browser.line()?;
        Ok(Some(Self { browser, _server: server }))
    }

    /// The seconds that `setting` takes to show, and the value that the page shows then.
    fn set(&mut self, setting: &str) -> Outcome<(f64, f64)> {
        writeln!(self.browser.child.stdin.as_mut().expect("it is piped"), "{setting}")?;
        let line = self.browser.line()?;
        let mut numbers = line.split(' ').map(str::parse::<f64>);
        let mut next = || numbers.next().and_then(Result::ok).ok_or("the page shows no value");
        Ok((next()?, next()? / if line.contains('%') { 100.0 } else { 1.0 }))
    }
}

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

fn parameter() -> Outcome<()> {
    let link = r#"#game=conquest&parameters={"armies":"50","opponent":["20","20","20"]}"#;
    let Some(mut page) = Page::open(link, "Moves")? else { return Ok(()) };
    let command =
        Program::Bestchance("solve conquest -p armies=50 -p opponent=20,20,20 --threads 2 --json");
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        page.set("armies=49")?;
        let ((seconds, shown), run) =
            (page.set("armies=50")?, process::run(&command.prepare()?, "")?);
        if (shown - run.answer).abs() > 1e-6 {
            return Err(format!("the page shows {shown}, not {}", run.answer).into());
        }
        ours.push(seconds);
        theirs.push(run.seconds);
    }
    let (ours, theirs) = (median(ours), median(theirs));
    let most = 2.0 * theirs + ALLOWANCE_SECONDS;
    println!(
        "  the page {:.1} ms, the command {:.1} ms (medians of {ROUNDS})",
        ours * 1e3,
        theirs * 1e3
    );
    let verdict = if ours <= most { "met" } else { "MISSED" };
    println!("  at most twice as long plus 100 ms, which is {:.1} ms: {verdict}", most * 1e3);
    Ok(())
}

/// A slider that solved again would take as long as the first map, which is timed beside it.
fn slider() -> Outcome<()> {
    let Some(mut page) = Page::open(r#"#game=pig&parameters={"target":"99"}"#, "Map")? else {
        return Ok(());
    };
    let (first, _) = page.set("target=100")?;
    let moves = (1..=ROUNDS).map(|pot| Ok(page.set(&format!("pot={pot}"))?.0));
    let slid = median(moves.collect::<Outcome<_>>()?);
    println!(
        "  the first map {:.1} ms, a slider {:.1} ms (median of {ROUNDS})",
        first * 1e3,
        slid * 1e3
    );
    let verdict = if slid <= first / 4.0 { "met" } else { "MISSED" };
    println!("  at most a quarter as long: {verdict}, {:.2}", slid / first);
    Ok(())
}

fn site() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/site");
    if !folder.is_dir() {
        println!("  skipped: `.ci/site` builds the site");
    }
    folder.is_dir().then_some(folder)
}

/// All that the page needs for an answer: its own file, and those in the folder beside it.
fn download() -> Outcome<()> {
    let Some(folder) = site() else { return Ok(()) };
    let gzip = ["-c", "gzip -9 --stdout index.html */*"];
    let output = Command::new("sh").args(gzip).current_dir(folder).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let megabytes = output.stdout.len() as f64 / 1e6;
    let verdict = if megabytes <= SITE_MEGABYTES { "met" } else { "MISSED" };
    println!("  {megabytes:.2} MB gzipped, at most {SITE_MEGABYTES}: {verdict}");
    Ok(())
}

/// From following a link to `game` until its answer is drawn, against the command on one thread.
fn on_site(game: &str, values: &str, rounds: usize) -> Outcome<()> {
    let Some(_) = site() else { return Ok(()) };
    let Some(mut page) = Page::visit(IDLE_LINK, "Moves", None)? else { return Ok(()) };
    let words = [env!("CARGO_BIN_EXE_bestchance"), "solve", game, "--params", "-"];
    let command = words.into_iter().chain(["--threads", "1", "--json"]).map(Into::into).collect();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        let (seconds, shown) = page.set(&format!("#game={game}&parameters={values}"))?;
        page.set(IDLE_LINK)?;
        let run = process::run(&command, values)?;
        if (shown - run.answer).abs() > 1e-5 * run.answer.max(1.0) {
            return Err(format!("the site shows {shown}, not {}", run.answer).into());
        }
        ours.push(seconds);
        theirs.push(run.seconds);
    }
    let (first, ours, theirs) = (ours[0], median(ours), median(theirs));
    println!(
        "  the site {:.1} ms ({:.1} ms the first time), the command {:.1} ms (medians of {rounds})",
        ours * 1e3,
        first * 1e3,
        theirs * 1e3
    );
    let verdict = if ours <= SITE_TIMES_AS_LONG * theirs { "met" } else { "MISSED" };
    println!("  at most {SITE_TIMES_AS_LONG} times as long: {verdict}, {:.2}", ours / theirs);
    Ok(())
}
