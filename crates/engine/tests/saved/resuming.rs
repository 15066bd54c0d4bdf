//! Checkpoints that are whole, torn, damaged or someone else's all lead to the same solution.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use bestchance_engine::{Budget, BuiltIn, Checkpointing, Options};
use bestchance_saved::Numbers;

use crate::mazes;
use crate::support::{Shelf, exact, games, rounded, with_stack};

const MAGIC_BYTES: usize = 16;

fn built_in(game: &str, settings: &[&str]) -> Shelf {
    Shelf::new(BuiltIn::named(game).unwrap().rules, settings)
}

fn small_pig() -> Shelf {
    built_in("pig", &["target=4"])
}

/// A solve that ran to its end, and the checkpoint as it stood then.
struct Whole {
    shelf: Shelf,
    options: Options,
    solution: Vec<u8>,
    checkpoint: Vec<u8>,
}

impl Shelf {
    fn checkpoint(&self) -> PathBuf {
        self.file.with_added_extension("checkpoint")
    }

    /// Saves with a checkpoint at every chance. Returns whether that worked, and what was said.
    fn save_eagerly(&self, options: Options, budget: &Budget) -> (bool, String) {
        self.save_after(|| {}, options, budget)
    }

    /// The same, with `meddle` called once the target has been checked.
    fn save_after(
        &self,
        meddle: impl FnOnce(),
        options: Options,
        budget: &Budget,
    ) -> (bool, String) {
        let (sender, said) = mpsc::channel();
        let tell = Box::new(move |sentence: &str| sender.send(sentence.to_owned()).unwrap());
        let (eagerly, target) = (Checkpointing { interval: Duration::ZERO, tell }, self.target());
        meddle();
        let saved = self.game.save_with(&self.start(), options, &target, eagerly, budget);
        (saved.is_ok(), said.try_iter().collect())
    }
}

impl Whole {
    /// Nothing if the game has no solution.
    fn new(shelf: Shelf, options: Options) -> Option<Self> {
        shelf.save(options, &Budget::unlimited()).ok()?;
        let solution = fs::read(&shelf.file).unwrap();
        fs::remove_file(&shelf.file).unwrap();
        // A folder in the target's place fails the very last step.
        let block = || fs::create_dir(&shelf.file).unwrap();
        assert!(!shelf.save_after(block, options, &Budget::unlimited()).0);
        fs::remove_dir(&shelf.file).unwrap();
        let checkpoint = fs::read(shelf.checkpoint()).unwrap();
        Some(Self { shelf, options, solution, checkpoint })
    }

    /// Where each frame ends.
    fn ends(&self) -> Vec<usize> {
        let next = |&at: &usize| {
            let length = self.checkpoint.get(at..at + 8)?.try_into().unwrap();
            Some(at + 16 + u64::from_le_bytes(length) as usize)
        };
        std::iter::successors(Some(MAGIC_BYTES), next).skip(1).collect()
    }

    /// Checks that the solution comes out the same beside `checkpoint`. Returns what was said.
    #[track_caller]
    fn resume(&self, checkpoint: &[u8]) -> String {
        fs::write(self.shelf.checkpoint(), checkpoint).unwrap();
        let (is_saved, said) = self.shelf.save_eagerly(self.options, &Budget::unlimited());
        let is_same = is_saved && fs::read(&self.shelf.file).unwrap() == self.solution;
        assert!(is_same, "{said}\n{}", self.shelf.game.program.source.text());
        said
    }

    #[track_caller]
    fn resume_from_some_frames(&self) {
        let ends = self.ends();
        for &end in ends.iter().rev().step_by(ends.len().div_ceil(4)) {
            assert!(self.resume(&self.checkpoint[..end]).starts_with("resuming"));
            assert_eq!(self.shelf.names(), ["test.game", "test.solution"]);
        }
    }
}

#[test]
fn a_solve_resumes_whether_or_not_its_guess_about_a_group_holds() {
    // The survey does not come to the one luck at which no box may be left.
    let rules = "goal highest score
        param rare = 0
        position play(open: set of 1 to 6, luck: 0 to 40, tries: 0 to 2) {
            if len(open) == 0 and tries == 0 { end }
            choose {
                retry if tries > 0 { goto play(open, if d100 == 1 { luck + 1 } else { luck }, tries - 1) }
                fill(box in open) { score box; goto filled(open - [box], luck) }
            }
        }
        position filled(open: set of 1 to 6, luck: 0 to 40) {
            if len(open) == 0 and luck != rare { end }
            goto play(open, luck, 2)
        }
        start play(set(1 to 6), 0, 2)";
    for rare in ["rare=7", "rare=50"] {
        let whole = Whole::new(Shelf::new(rules, &[rare]), rounded()).unwrap();
        whole.resume_from_some_frames();
        assert!(whole.shelf.verify().unwrap().roots[0].bounds.contains(&21.into()));
    }
}

#[test]
fn every_kind_of_number_resumes() {
    let fine = Options { precision: 1e-15, ..rounded() };
    let mut has_long = false;
    for options in [rounded(), fine, exact()] {
        for shelf in [
            built_in("conquest", &["armies=14", "opponent=4,5,6"]),
            built_in("pig", &["target=8"]),
            built_in("goofspiel", &["cards=3"]),
            built_in("last_throw", &[]),
        ] {
            let whole = Whole::new(shelf, options).unwrap();
            whole.resume_from_some_frames();
            whole.shelf.verify().unwrap();
            has_long |= matches!(whole.shelf.contents().0.numbers, Numbers::Long(_));
        }
    }
    assert!(has_long);
}

#[test]
fn random_mazes_resume() {
    with_stack(|| {
        for seed in 0..games(60) {
            let options = if seed % 3 == 0 { exact() } else { rounded() };
            let shelf = Shelf::try_new(&mazes::rules(seed), &[]).ok();
            if let Some(whole) = shelf.and_then(|shelf| Whole::new(shelf, options)) {
                whole.resume_from_some_frames();
            }
        }
    });
}

/// The game has no order. Its first 3,000 positions are solved depth first, and the large SCC of the others in bulk.
#[test]
fn a_task_that_goes_on_in_bulk_resumes() {
    let rules = "goal highest score
        position p(n: 1 to 20000) {
            if n == 1 { end }
            if n < 3001 { choose { wait if n % 999 == 7 { goto p(n) }; on { score 1; goto p(n * 14 % 3001) } } }
            choose {
                x { if d7 == 1 { goto p(n % 3000 + 1) }; goto p(4000 + (n * 5 + d3) % 8191) }
                y { if d3 == 1 { goto p(n * 3 % 3000 + 1) }; goto p(4000 + n * n % 8191) }
            }
        }
        start p(4000)";
    let whole = Whole::new(Shelf::new(rules, &[]), rounded()).unwrap();
    for end in whole.ends() {
        assert!(whole.resume(&whole.checkpoint[..end]).starts_with("resuming"));
    }
    assert!(whole.resume(&whole.checkpoint).ends_with("with 11,191 positions solved"));
    whole.shelf.verify().unwrap();
}

#[test]
fn a_whole_checkpoint_leaves_nothing_to_solve() {
    let whole = Whole::new(small_pig(), rounded()).unwrap();
    let said = whole.resume(&whole.checkpoint);
    let positions = whole.shelf.contents().1.len();
    assert!(said.ends_with(&format!("with {positions} positions solved")), "{said}");
}

#[test]
fn a_torn_or_damaged_checkpoint_counts_up_to_its_last_good_frame() {
    let whole = Whole::new(small_pig(), rounded()).unwrap();
    let ends = whole.ends();
    let places = ends.iter().flat_map(|&end| [end - 1, end - 5, end, end + 7, end + 9]);
    for at in places.chain([MAGIC_BYTES, 40]).filter(|&at| at < whole.checkpoint.len()) {
        let expected = match ends.iter().rfind(|&&end| end <= at) {
            Some(&end) => whole.resume(&whole.checkpoint[..end]),
            None => "is damaged, and is not used".to_owned(),
        };
        let mut damaged = whole.checkpoint.clone();
        damaged[at] ^= 0x40;
        for bytes in [&whole.checkpoint[..at], &damaged] {
            assert!(whole.resume(bytes).ends_with(&expected), "at byte {at}");
        }
    }
}

#[test]
fn a_frame_counts_only_in_its_place() {
    let whole = Whole::new(small_pig(), rounded()).unwrap();
    let (bytes, ends) = (&whole.checkpoint, whole.ends());
    let said = whole.resume(&[&bytes[..ends[0]], &bytes[ends[1]..]].concat());
    assert!(said.ends_with("with 0 positions solved"), "{said}");
}

#[test]
fn a_resumed_solve_adds_to_its_checkpoint() {
    let whole = Whole::new(small_pig(), rounded()).unwrap();
    let shelf = &whole.shelf;
    fs::write(shelf.checkpoint(), &whole.checkpoint[..whole.ends()[1] + 20]).unwrap();
    shelf.save_after(|| fs::create_dir(&shelf.file).unwrap(), rounded(), &Budget::unlimited());
    fs::remove_dir(&shelf.file).unwrap();
    let grown = fs::read(shelf.checkpoint()).unwrap();
    assert_eq!(whole.resume(&grown), whole.resume(&whole.checkpoint));
}

#[test]
fn the_checkpoint_of_another_solve_is_not_used() {
    let whole = Whole::new(small_pig(), rounded()).unwrap();
    let other_rules = BuiltIn::named("pig").unwrap().rules.replace("d6", "d4");
    for (shelf, options) in [
        (Shelf::new(&other_rules, &["target=4"]), rounded()),
        (built_in("pig", &["target=5"]), rounded()),
        (small_pig(), exact()),
        (small_pig(), Options { precision: 1e-3, ..rounded() }),
    ] {
        let said = whole.resume(&Whole::new(shelf, options).unwrap().checkpoint);
        assert!(said.contains("is from another solve"), "{said}");
    }
}

#[test]
fn a_checkpoint_names_the_layout_of_its_keys() {
    let whole = Whole::new(small_pig(), rounded()).unwrap();
    let (start, end) = (MAGIC_BYTES + 12, whole.ends()[0] - 4);
    let mut label = whole.checkpoint[start..end].to_vec();
    let slot = b"shift: 0";
    let place = label.windows(slot.len()).position(|it| it == slot).unwrap();
    label[place + slot.len() - 1] = b'1';
    // The same solve, as a program that packs one field elsewhere would label it.
    let (mut forged, mut checksum) =
        (whole.checkpoint[..MAGIC_BYTES].to_vec(), crc32fast::Hasher::new());
    for part in [&(label.len() as u64).to_le_bytes()[..], &label] {
        checksum.update(part);
        forged.extend([part, &checksum.clone().finalize().to_le_bytes()].concat());
    }
    assert!(whole.resume(&forged).contains("is from another solve or another version"));
}

/// If this fails, raise `REVISION` in `src/solution/journal.rs`, and note the new figures here.
#[test]
fn what_a_checkpoint_holds_changes_only_with_its_revision() {
    let games =
        [small_pig(), built_in("conquest", &["armies=6"]), built_in("goofspiel", &["cards=3"])];
    let checksums = games.map(|shelf| {
        let whole = Whole::new(shelf, exact()).unwrap();
        let ends = whole.ends();
        assert!(String::from_utf8_lossy(&whole.checkpoint[..ends[0]]).contains("revision 3\n"));
        let payloads = ends.windows(2).map(|frame| &whole.checkpoint[frame[0] + 12..frame[1] - 4]);
        crc32fast::hash(&payloads.collect::<Vec<_>>().concat())
    });
    assert_eq!(checksums, [3278344066, 1490461860, 3652770743]);
}

#[test]
fn a_limit_keeps_the_checkpoint() {
    let whole = Whole::new(small_pig(), rounded()).unwrap();
    let budget = Budget::unlimited();
    let (interrupter, target) = (budget.clone(), whole.shelf.target());
    let tell = Box::new(move |_: &str| interrupter.interrupt());
    let policy = Checkpointing { tell, interval: Duration::MAX };
    whole
        .shelf
        .game
        .save_with(&whole.shelf.start(), rounded(), &target, policy, &budget)
        .unwrap_err();
    assert!(fs::read(whole.shelf.checkpoint()).unwrap() == whole.checkpoint);
    assert!(!whole.shelf.file.exists());
}

#[test]
fn a_solve_that_ran_out_of_memory_resumes_with_more() {
    // Fractions grow toward the start of the game, and so does the memory that its stages need.
    let whole =
        Whole::new(built_in("conquest", &["armies=40", "opponent=12,12,12"]), exact()).unwrap();
    fs::remove_file(whole.shelf.checkpoint()).unwrap();
    let partial = (1..80).find_map(|step| {
        assert!(!whole.shelf.save_eagerly(exact(), &Budget::new(None, step * 50_000)).0);
        let partial = fs::read(whole.shelf.checkpoint()).ok()?;
        fs::remove_file(whole.shelf.checkpoint()).unwrap();
        (partial.len() > whole.ends()[0]).then_some(partial)
    });
    let partial = partial.unwrap();
    assert!(
        partial.len() < whole.checkpoint.len() && whole.resume(&partial).starts_with("resuming")
    );
}

/// The plan changes on the way: from the small task to one long task, and from bulk to analysis.
#[test]
fn a_solve_that_is_stopped_at_any_point_resumes_to_the_same_file() {
    let ring = "position a { choose { turn { goto b }; quit { lose } } }
        position b { choose { turn { goto a }; try { if chance(1/2) { win }; lose } } }
        position top { choose { ring { goto a }; far { goto chain(0) } } }";
    for chain in [
        "position chain(n) { if n == 9000 { lose }; goto chain(n + 1) }",
        "position chain(n) {
            choose { wait { goto chain(n) }; on { if d3 == 1 { goto rest(0) }; goto chain((n * 7 + d2) % 5003) } }
        }
        position rest(n) { if d3 == 1 { lose }; if d7 == 1 { win }; goto rest((n + 1) % 9) }",
    ] {
        let whole = Whole::new(Shelf::new(&format!("{ring}\n{chain}\nstart top"), &[]), rounded()).unwrap();
        let mut resumed = 0;
        for polls in std::iter::successors(Some(1), |polls| Some(polls + 1 + polls / 3)) {
            let _ = fs::remove_file(whole.shelf.checkpoint());
            if whole.shelf.save_eagerly(rounded(), &Budget::unlimited().with_polls(polls)).0 {
                break;
            }
            let said = fs::read(whole.shelf.checkpoint()).map(|partial| whole.resume(&partial));
            resumed += usize::from(said.is_ok_and(|it| it.starts_with("resuming")));
        }
        assert!(resumed > 1, "{resumed}");
    }
}

#[test]
fn other_files_and_checkpoints_in_use_are_spared() {
    let whole = Whole::new(small_pig(), rounded()).unwrap();
    let path = whole.shelf.checkpoint();
    let held = File::open(&path).unwrap();
    held.lock().unwrap();
    let (is_saved, said) = whole.shelf.save_eagerly(rounded(), &Budget::unlimited());
    assert!(is_saved && said.contains("another solve is using it"), "{said}");
    drop(held);
    assert!(fs::read(&path).unwrap() == whole.checkpoint);

    for bytes in [&b""[..], b"notes on a checkpoint, by hand", &whole.solution] {
        assert!(whole.resume(bytes).contains("a file of another kind"));
        assert!(fs::read(&path).unwrap() == bytes);
    }
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    assert!(whole.shelf.save_eagerly(rounded(), &Budget::unlimited()).0 && path.is_dir());
}

#[test]
fn a_short_solve_writes_none() {
    let shelf = small_pig();
    let (target, never) =
        (shelf.target(), Checkpointing { interval: Duration::MAX, ..Default::default() });
    fs::create_dir(&shelf.file).unwrap();
    shelf
        .game
        .save_with(&shelf.start(), rounded(), &target, never, &Budget::unlimited())
        .unwrap_err();
    assert!(!shelf.checkpoint().exists());
}
