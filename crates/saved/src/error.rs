//! Why a solution file cannot be written, read or believed.

use std::path::Path;

use bestchance_lang::Diagnostic;
use bestchance_solver::Limit;

/// What stopped the work on a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The file, or the place for it, will not do.
    Refused(Box<Diagnostic>),
    /// The budget ran out.
    Limit(Limit),
}

impl Error {
    /// Says that what the file at `path` has for `position` is wrong, and `why`.
    pub fn wrong(path: &Path, position: &str, why: &str) -> Self {
        Diagnostic::new(format!("`{}` is wrong at {position}: {why}", path.display())).into()
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Refused(Box::new(diagnostic))
    }
}

/// What is wrong with some bytes, before it is known what to call their file.
#[derive(Debug)]
pub(crate) enum Flaw {
    /// They are not a solution file's at all.
    Foreign,
    /// The file has the first number of bytes, of the second if that is known.
    Truncated(u64, Option<u64>),
    /// They have changed since they were written.
    Damaged(String),
    /// Their checksum holds, but they break the format.
    Malformed(&'static str),
    /// They use this, which a later release has brought in.
    Newer(String),
    Io(std::io::Error),
    Limit(Limit),
}

impl From<Limit> for Flaw {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<std::io::Error> for Flaw {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

impl Flaw {
    /// This flaw, found in the file at `path`.
    pub fn within(self, path: &Path) -> Error {
        const AGAIN: &str = "get a new copy, or solve the game again with `--save`";
        let name = path.display();
        let (message, help) = match self {
            Self::Limit(limit) => return Error::Limit(limit),
            Self::Io(error) => {
                return Diagnostic::new(format!("cannot read `{name}`: {error}")).into();
            }
            Self::Foreign => (
                format!("`{name}` is not a saved solution"),
                "make one with `bestchance solve GAME --save FILE`",
            ),
            Self::Truncated(has, Some(of)) => {
                (format!("`{name}` is truncated: it has {has} of its {of} bytes"), AGAIN)
            }
            Self::Truncated(has, None) => {
                (format!("`{name}` is truncated: it ends in its header, at byte {has}"), AGAIN)
            }
            Self::Damaged(how) => (format!("`{name}` is damaged: {how}"), AGAIN),
            Self::Malformed(how) => (format!("`{name}` is malformed: {how}"), AGAIN),
            Self::Newer(what) => (
                format!("`{name}` is from a newer release: it has {what}"),
                "update bestchance to open it",
            ),
        };
        Diagnostic::new(message).help(help).into()
    }
}
