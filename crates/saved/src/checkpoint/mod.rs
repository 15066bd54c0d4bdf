//! The journal of a solve that is to be saved: its frontier, in the batches in which it was found.
//!
//! It begins in a file without a name, and once the solve has lasted, it lies beside the target, so that
//! the solve can resume. Its first [frame](frames) says which solve this is. Each later one ends with a
//! byte that tells whether it ends with a batch, so the file is good up to the last such before a bad frame.
//!
//! The format is private to one release.

mod frames;
mod items;

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use bestchance_platform::Instant;
use bestchance_solver::{Account, Budget, Findings, Limit, Plays};

use self::frames::{Frames, claim};
pub use self::items::Recalled;
use crate::bytes::{Cursor, Put};
use crate::encoded::EncodedBounds;
use crate::error::{Error, Flaw};
use crate::head::{Head, Numbers};
use crate::target::Target;

/// A frame ends with the batch that takes it to this size, or with the run that takes it to twice that.
const FRAME_BYTES: usize = 1 << 19;

/// When to write checkpoints, and whom to tell about them.
pub struct Checkpointing {
    /// How long a solve runs before the first write, and between later ones.
    pub interval: Duration,
    /// Takes a sentence for the user.
    pub tell: Box<dyn FnMut(&str) + Send>,
}

impl Default for Checkpointing {
    fn default() -> Self {
        Self { interval: Duration::from_secs(2), tell: Box::new(|_| {}) }
    }
}

/// The journal of one solve.
pub struct Checkpoint {
    target: Target,
    path: PathBuf,
    /// All that the values depend on, apart from the numbers and the plan.
    identity: Vec<u8>,
    numbers: Numbers,
    /// The plan of an earlier solve, while its batches are in use.
    resumed: Option<u8>,
    /// How many positions the earlier solve had finished, if there was one.
    positions: Option<u64>,
    policy: Checkpointing,
    frames: Option<Frames>,
    /// Why a frame could not be written. The frames then lack a part, so no solution may be made of them.
    failure: Option<io::Error>,
    /// Whether those are the file at `path`, and whether that is this solve's, even if for other numbers.
    is_named: bool,
    is_own: bool,
    /// Whether it could not be given its name.
    is_nameless: bool,
    /// The frame that is being written, how much of it is whole batches, and whether the last was cut.
    pending: Vec<u8>,
    whole_bytes: usize,
    is_cut: bool,
    last_write: Instant,
    /// The frame that is being read, without its last byte, and how much of it has been.
    payload: Vec<u8>,
    read_bytes: usize,
    /// Where the frames that are to be read end.
    read_end: u64,
    account: Account,
}

impl Checkpoint {
    /// Finds the checkpoint of the solve that `head` describes as it begins, if it has one. `format`
    /// must tell apart programs that may differ in their keys, or in what their values and plays mean.
    pub fn open(
        target: &Target,
        head: &Head,
        format: &[u8],
        policy: Checkpointing,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let mut checkpoint = Self {
            target: target.clone(),
            path: target.beside(".checkpoint"),
            identity: Vec::new(),
            numbers: head.numbers,
            resumed: None,
            positions: None,
            policy,
            frames: None,
            failure: None,
            is_named: false,
            is_own: false,
            is_nameless: false,
            pending: Vec::new(),
            whole_bytes: 0,
            is_cut: false,
            last_write: Instant::now(),
            payload: Vec::new(),
            read_bytes: 0,
            read_end: 0,
            account: budget.account(),
        };
        checkpoint.identify(head, format);
        // Whatever else is in the way matters only to a solve that lasts.
        if let Ok(Some(frames)) = claim(&checkpoint.path) {
            checkpoint.take_over(frames)?;
        }
        Ok(checkpoint)
    }

    /// Makes it that of the solve with this `head` and `format`, which has yet to [begin](Self::begin).
    pub fn identify(&mut self, head: &Head, format: &[u8]) {
        (self.identity, self.resumed) = (Vec::new(), None);
        self.identity.string(format);
        head.write().iter().for_each(|part| self.identity.string(part));
    }

    /// Whether it has been left by an earlier solve.
    pub fn is_resumed(&self) -> bool {
        self.positions.is_some()
    }

    /// Gets ready to read `frames` and to add to them, if they are of this solve.
    fn take_over(&mut self, mut frames: Frames) -> Result<(), Limit> {
        let is_whole = frames.read(&mut self.payload, &mut self.account)?;
        let mut label = Cursor(&self.payload);
        let (digits, plan) = (label.size().unwrap_or(0), label.byte().unwrap_or(0));
        let is_long =
            (1..=Numbers::MOST_DIGITS).contains(&digits) && self.numbers != Numbers::Exact;
        let numbers = if is_long { Numbers::Long(digits) } else { self.numbers };
        if !is_whole || self.label(numbers, plan) != self.payload {
            let what =
                if is_whole { "is from another solve or another version" } else { "is damaged" };
            self.tell(&format!("{what}, and is not used"));
            return Ok(());
        }
        let (start, mut end, mut positions) = (frames.end(), frames.end(), 0);
        while frames.read(&mut self.payload, &mut self.account)? {
            self.account.budget().check_time()?;
            if let [items @ .., 1] = &self.payload[..] {
                (end, positions) = (frames.end(), items::positions_after(items));
            }
        }
        (self.frames, self.numbers, self.is_own) = (Some(frames), numbers, true);
        if end > start && self.read_up_to(end).is_ok() {
            (self.resumed, self.is_named) = (Some(plan), true);
        }
        self.positions = Some(positions);
        Ok(())
    }

    /// Tells the user if the solve resumes, with what `counted` makes of the positions that are solved.
    pub fn announce(&mut self, counted: impl Fn(u64) -> String) {
        if let Some(positions) = self.positions.map(counted) {
            (self.policy.tell)(&format!(
                "resuming from `{}`, with {positions} solved",
                self.path.display()
            ));
        }
    }

    /// The numbers that the solve has come to.
    pub fn numbers(&self) -> Numbers {
        self.numbers
    }

    /// The plan of the earlier solve that it has batches of, if it has any in these `numbers`.
    pub fn plan(&self, numbers: Numbers) -> Option<u8> {
        self.resumed.filter(|_| numbers == self.numbers)
    }

    /// Starts again, for other numbers or another plan. A file that has its name stays as it is, until
    /// the new one takes its place.
    pub fn begin(&mut self, numbers: Numbers, plan: u8) -> Result<(), Error> {
        (self.frames, self.failure) = (None, None);
        let label = self.label(numbers, plan);
        let frames = tempfile::tempfile_in(self.target.folder()).and_then(Frames::begin);
        let frames = frames.and_then(|mut frames| frames.write(&label).map(|()| frames));
        self.frames = Some(frames.map_err(|error| self.target.unwritable(&error))?);
        (self.numbers, self.resumed, self.is_named, self.is_cut) = (numbers, None, false, false);
        (self.whole_bytes, self.read_bytes, self.read_end) = (0, 0, 0);
        self.pending.clear();
        self.payload.clear();
        Ok(())
    }

    /// Adds a run to the present batch.
    #[inline]
    pub fn add(
        &mut self,
        key: &[u64],
        bounds: &EncodedBounds,
        plays: Option<Plays>,
    ) -> Result<(), Error> {
        self.target.admit(bounds.are_within_reach)?;
        items::write_run(key, bounds, plays, &mut self.pending);
        if self.pending.len() >= 2 * FRAME_BYTES { self.flush() } else { Ok(()) }
    }

    /// Ends the present batch.
    pub fn end_batch(&mut self, findings: Findings) -> Result<(), Error> {
        items::write_batch_end(findings, &mut self.pending);
        self.whole_bytes = self.pending.len();
        let is_due = self.last_write.elapsed() >= self.policy.interval;
        if is_due || self.is_cut || self.pending.len() >= FRAME_BYTES {
            self.flush()?;
        }
        if is_due {
            self.give_name();
            self.last_write = Instant::now();
        }
        Ok(())
    }

    /// Keeps the whole batches of a solve that has stopped, if it has lasted long enough.
    pub fn suspend(&mut self) {
        self.pending.truncate(self.whole_bytes);
        if self.flush().is_ok() && self.last_write.elapsed() >= self.policy.interval {
            self.give_name();
        }
    }

    /// Goes back to the first batch, so that all can be [read](Self::read).
    pub fn rewind(&mut self) -> Result<(), Error> {
        self.flush()?;
        self.read_up_to(self.frames.as_ref().map_or(0, Frames::end).max(self.read_end))
    }

    /// Shows `visit` the runs of the next batch, if there is one, and gives its findings.
    pub fn read<E: From<Error>>(
        &mut self,
        mut visit: impl FnMut(&mut Recalled) -> Result<(), E>,
    ) -> Result<Option<Findings>, E> {
        let mut run =
            Recalled { key: Vec::new(), bounds: EncodedBounds::new(self.numbers), plays: None };
        while self.read_bytes < self.payload.len() || self.read_frame()? {
            let mut cursor = Cursor(&self.payload[self.read_bytes..]);
            let item = items::read(&mut cursor, &mut run);
            self.read_bytes = self.payload.len() - cursor.0.len();
            match item.map_err(|flaw| self.flawed(flaw))? {
                None => visit(&mut run)?,
                findings => return Ok(findings),
            }
        }
        Ok(None)
    }

    /// Deletes the file, if it is this solve's.
    pub fn remove(&mut self) {
        self.frames = None;
        if self.is_own
            && matches!(claim(&self.path), Ok(Some(_)))
            && let Err(error) = fs::remove_file(&self.path)
        {
            self.tell(&format!("is no longer needed, but cannot be deleted: {error}"));
        }
    }

    /// Says that its batches are not those of this solve.
    pub fn misfit(&self) -> Error {
        self.flawed(Flaw::Malformed("its stages are not those of this solve"))
    }

    fn flawed(&self, flaw: Flaw) -> Error {
        match flaw {
            Flaw::Malformed(how) if !self.is_named => self.target.unwritable(&how),
            flaw => flaw.within(&self.path),
        }
    }

    /// Drops the frames from `end` on, and goes back to the first after the label.
    fn read_up_to(&mut self, end: u64) -> Result<(), Error> {
        let Some(frames) = &mut self.frames else { return Ok(()) };
        frames.rewind(end).map_err(|error| self.target.unwritable(&error))?;
        self.read_end = end;
        self.read_frame()?;
        self.payload.clear();
        Ok(())
    }

    /// Tells whether there was another frame.
    fn read_frame(&mut self) -> Result<bool, Error> {
        let Some(frames) = self.frames.as_mut().filter(|it| it.end() < self.read_end) else {
            return Ok(false);
        };
        self.account.budget().check_time()?;
        if !frames.read(&mut self.payload, &mut self.account)? {
            return Err(self.target.unwritable(&"what was written of it has changed"));
        }
        self.payload.pop();
        self.read_bytes = 0;
        Ok(true)
    }

    fn flush(&mut self) -> Result<(), Error> {
        let is_due = !self.pending.is_empty() && self.failure.is_none();
        if let Some(frames) = self.frames.as_mut().filter(|_| is_due) {
            self.is_cut = self.whole_bytes < self.pending.len();
            self.pending.push(u8::from(!self.is_cut));
            self.failure = frames.write(&self.pending).err();
            self.pending.clear();
            self.whole_bytes = 0;
        }
        self.failure.as_ref().map_or(Ok(()), |error| Err(self.target.unwritable(error)))
    }

    fn label(&self, numbers: Numbers, plan: u8) -> Vec<u8> {
        let mut label = Vec::new();
        label.size(if let Numbers::Long(digits) = numbers { digits } else { 0 });
        label.push(plan);
        label.raw(&self.identity);
        label
    }

    /// Puts the file at `path`. It gets there only once it can be known for a checkpoint.
    fn give_name(&mut self) {
        let Some(frames) = self.frames.as_ref().filter(|_| !self.is_named && !self.is_nameless)
        else {
            return;
        };
        let copy = || -> io::Result<Frames> {
            let earlier = claim(&self.path)?;
            let (file, draft) = self.target.draft()?.into_parts();
            let copy = frames.copy_to(file)?;
            match earlier {
                Some(_) => draft.persist(&self.path)?,
                None => draft.persist_noclobber(&self.path)?,
            }
            Ok(copy)
        };
        match copy() {
            Ok(copy) => (self.frames, self.is_named, self.is_own) = (Some(copy), true, true),
            Err(error) => {
                self.is_nameless = true;
                self.tell(&format!("cannot be written: {error}. The solve goes on without it"));
            }
        }
    }

    fn tell(&mut self, predicate: &str) {
        (self.policy.tell)(&format!("the checkpoint `{}` {predicate}", self.path.display()));
    }
}
