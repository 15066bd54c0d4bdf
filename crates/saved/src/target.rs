//! The place where a file is to go. Whatever is there stays whole until the new file is.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bestchance_lang::Diagnostic;
use tempfile::NamedTempFile;

use crate::error::Error;

/// The drafts that this process may have on disk.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every draft, for a process that is about to exit while a thread may still be writing.
/// Any thread that then begins a draft waits for ever.
pub fn discard_drafts() {
    let drafts = drafts();
    for draft in drafts.iter() {
        let _ = fs::remove_file(draft);
    }
    std::mem::forget(drafts);
}

/// Says what the file at a path is, such as "a rules file", if it must not be replaced.
pub type Protected = fn(&Path) -> Option<&'static str>;

/// A path that could be written to when it was checked.
#[derive(Clone, Debug)]
pub struct Target {
    /// As the user wrote it.
    name: PathBuf,
    /// With links followed, so that they go on leading to the file.
    path: PathBuf,
    protected: Protected,
}

/// Where [`Target::write`] has put what was written.
#[derive(Debug)]
pub enum Placed {
    /// In the target's place.
    There,
    /// In this new file. The target is as it was.
    Beside(PathBuf),
    /// Nothing was written. The target is as it was.
    Nowhere,
}

/// Where `name` leads, even through links to a file that does not exist yet.
fn followed(name: &Path) -> PathBuf {
    /// As many as Linux follows. A loop of links is reported when the path is opened.
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(name.to_owned()), next).take(MOST_LINKS + 1);
    fs::canonicalize(name).unwrap_or_else(|_| chain.last().unwrap_or_default())
}

impl Target {
    /// Checks that a file can be put at `name`, and that it would replace none of `inputs`, nor a
    /// file that is `protected`. It leaves nothing behind, so a solve that is killed leaves nothing
    /// either.
    pub fn new(name: &Path, inputs: &[&Path], protected: Protected) -> Result<Self, Error> {
        let target = Self { name: name.to_owned(), path: followed(name), protected };
        let is_input = |input: &&Path| fs::canonicalize(input).is_ok_and(|it| it == target.path);
        let at_risk = if inputs.iter().any(is_input) { Some("the input") } else { protected(name) };
        if let Some(what) = at_risk {
            let message = format!("saving to `{}` would overwrite {what}", name.display());
            return Err(Diagnostic::new(message).help("give it another name").into());
        }
        target.try_out().map_err(|error| target.unwritable(&error))?;
        Ok(target)
    }

    /// The path as the user wrote it.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Whether there is nothing here to lose.
    pub fn is_vacant(&self) -> bool {
        fs::metadata(&self.path).ok().is_none_or(|found| found.len() == 0)
    }

    fn try_out(&self) -> io::Result<()> {
        // `file_name` overlooks a slash at the end.
        let is_named = self.path.file_name().is_some_and(|name| {
            self.path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes())
        });
        match fs::metadata(&self.path) {
            // Renaming would replace a file that is write-protected.
            Ok(found) if found.is_file() => {
                File::options().write(true).open(&self.path).map(drop)?
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if is_named => {}
            _ => return Err(io::Error::other("it is not an ordinary file")),
        }
        fs::metadata(self.folder())?;
        self.draft().map(drop)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The path after which files beside the target are named.
    fn spelling(&self) -> &Path {
        // Unless it is a link, the user's own spelling leads there, whether the file exists or not.
        if self.name.is_symlink() { &self.path } else { &self.name }
    }

    /// The target's path with `suffix` added.
    pub(crate) fn beside(&self, suffix: &str) -> PathBuf {
        let mut path = self.spelling().to_owned();
        path.as_mut_os_string().push(suffix);
        path
    }

    /// Keeps what `write` writes, which tells whether that may take the target's place. After an
    /// error, nothing has changed.
    pub fn write(
        &self,
        write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<bool>,
    ) -> Result<Placed, Error> {
        let attempt = || {
            let mut out = BufWriter::new(self.draft()?);
            let may_replace = write(&mut out)?;
            let draft = out.into_inner()?;
            if may_replace && (self.protected)(&self.name).is_none() {
                self.replace_with(draft).map(|()| Placed::There)
            } else if draft.as_file().metadata()?.len() > 0 {
                self.keep_beside(draft).map(Placed::Beside)
            } else {
                Ok(Placed::Nowhere)
            }
        };
        attempt().map_err(|error| self.unwritable(&error))
    }

    /// Names `draft` by the first that is free of `a.partial.csv`, `a.partial-2.csv` and so on, for
    /// the target `a.csv`.
    fn keep_beside(&self, mut draft: NamedTempFile) -> io::Result<PathBuf> {
        draft.as_file().sync_all()?;
        let (mut label, mut number) = ("partial".to_owned(), 1u64);
        loop {
            let mut path = self.spelling().with_extension(&label);
            path.add_extension(self.spelling().extension().unwrap_or_default());
            match draft.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
                Err(failed) => return Err(failed.error),
            }
            number += 1;
            label = format!("partial-{number}");
        }
    }

    /// A file beside the target, which goes when it is dropped.
    pub(crate) fn draft(&self) -> io::Result<NamedTempFile> {
        // Unlike a temporary file's, its permissions are those of any new file.
        let create =
            |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let mut drafts = drafts();
        let draft =
            tempfile::Builder::new().prefix(".bestchance-").make_in(self.folder(), create)?;
        drafts.retain(|earlier| earlier.exists());
        drafts.push(draft.path().to_owned());
        Ok(draft)
    }

    /// Puts `draft` in the target's place, in one step.
    pub(crate) fn replace_with(&self, draft: NamedTempFile) -> io::Result<()> {
        // A solve may take hours, in which any file can come to have this name.
        if let Some(what) = (self.protected)(&self.name) {
            return Err(io::Error::other(format!("that would overwrite {what}")));
        }
        if let Ok(earlier) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        // Not every system can sync a folder. Without that, a crash brings the earlier file back.
        let _ = File::open(self.folder()).and_then(|folder| folder.sync_all());
        Ok(())
    }

    pub(crate) fn unwritable(&self, cause: &dyn std::fmt::Display) -> Error {
        Diagnostic::new(format!("cannot write `{}`: {cause}", self.name.display())).into()
    }

    /// Fails unless some bounds `are_within_reach` of a reader.
    pub(crate) fn admit(&self, are_within_reach: bool) -> Result<(), Error> {
        if are_within_reach {
            Ok(())
        } else {
            Err(self.unwritable(&"a bound has too large an exponent"))
        }
    }
}
