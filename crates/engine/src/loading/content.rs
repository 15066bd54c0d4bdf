//! Tells what a file holds. Rules and models with mistakes in them are recognised too.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use bestchance_lang::limits;
use bestchance_prism::is_model_name;
use bestchance_saved::is_saved;
use encoding_rs::UTF_8;

/// How the first line of the Python package's sweep files begins.
const SWEEP_LOG: &str = r#"{"format": "bestchance sweep""#;

/// The kinds of file that are treated apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// There is no ordinary file, or it is empty.
    Nothing,
    Solution,
    Rules,
    Model,
    Properties,
    SweepLog,
    Unreadable,
    Other,
}

impl Content {
    /// What is at `path`: by its bytes, or else by its name or that of the file that it links to.
    pub fn at(path: &Path) -> Self {
        if !fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0) {
            return Self::Nothing;
        } else if is_saved(path) {
            return Self::Solution;
        }
        let mut bytes = Vec::new();
        let read = |file: File| file.take(limits::MODEL_BYTES as u64).read_to_end(&mut bytes);
        if File::open(path).and_then(read).is_err() {
            return Self::Unreadable;
        }
        let names = [path.to_owned()].into_iter().chain(fs::canonicalize(path));
        let named = || names.into_iter().find_map(|name| Self::named(&name));
        Self::of_text(&UTF_8.decode(&bytes).0).or_else(named).unwrap_or(Self::Other)
    }

    /// The kind that the ending of `name` stands for.
    pub fn named(name: &Path) -> Option<Self> {
        match &*name.extension()?.to_string_lossy().to_lowercase() {
            "game" => Some(Self::Rules),
            "props" | "pctl" | "csl" => Some(Self::Properties),
            _ => is_model_name(&name.to_string_lossy()).then_some(Self::Model),
        }
    }

    /// The kind that the first declaration in `text` belongs to.
    pub fn of_text(text: &str) -> Option<Self> {
        if text.starts_with(SWEEP_LOG) {
            return Some(Self::SweepLog);
        } else if text.starts_with(['<', '{']) {
            // Pictures and JSON may quote any text.
            return None;
        }
        let code = text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
        let code = code.filter_map(|line| line.split("//").next());
        code.flat_map(|line| line.split(';')).find_map(|it| declared(it.trim()))
    }

    /// What messages call it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Solution => "a saved solution",
            Self::Rules => "a rules file",
            Self::Model => "a PRISM model",
            Self::Properties => "a file of properties",
            Self::SweepLog => "the output of a sweep in Python",
            Self::Unreadable => "a file that cannot be read",
            Self::Other => "a file that is not a saved solution",
        }
    }
}

/// Whether `text` is a PRISM model, by its first declaration.
pub fn is_model_text(text: &str) -> bool {
    Content::of_text(text) == Some(Content::Model)
}

/// The kind of file that alone has a statement such as `code`.
fn declared(code: &str) -> Option<Content> {
    let (keyword, rest) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
    let rest = rest.trim_start();
    let after_name =
        rest.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let follows = |marks: &[char]| {
        after_name.len() < rest.len() && after_name.trim_start().starts_with(marks)
    };
    match keyword {
        "position" | "start" | "fn" | "words" if follows(&['(', '{']) => Some(Content::Rules),
        "param" if follows(&['=']) => Some(Content::Rules),
        "dtmc" | "ctmc" | "mdp" | "smg" | "csg" if rest.is_empty() => Some(Content::Model),
        _ if code.ends_with(']') && is_property(code) => Some(Content::Properties),
        _ => (keyword == "endmodule" || rest.ends_with(" endmodule")).then_some(Content::Model),
    }
}

/// Whether `code` asks for a value, or holds a probability against a threshold, before a `[`.
fn is_property(code: &str) -> bool {
    let head = code.split('[').next().unwrap_or_default().replace(' ', "");
    head.ends_with("=?") || ["P>", "P<"].iter().any(|operator| head.contains(operator))
}
