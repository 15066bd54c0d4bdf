//! The names that a file declares. Values, functions, positions and sets of words are four
//! separate spaces, so a field may be called `count` and a position `table`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Checked;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{File, Ident};
use crate::types::{Name, Words};
use crate::value::Value;

/// What the name of a value means outside every function and position.
#[derive(Clone)]
pub(super) enum Meaning {
    /// The parameter, constant or table at this place in the file.
    Global(usize),
    /// The word at this place in its set.
    Word(Arc<Words>, usize),
}

pub(super) struct Names {
    pub values: HashMap<Name, Meaning>,
    pub functions: HashMap<Name, usize>,
    pub positions: HashMap<Name, usize>,
    /// Each set, and the list of its words, which every use of its name shares.
    pub word_sets: HashMap<Name, (Arc<Words>, Value)>,
}

/// Fails at the second use of a name. `what` says what the names name.
pub(super) fn all_differ<'a>(
    names: impl IntoIterator<Item = &'a Ident>,
    what: &str,
) -> Checked<()> {
    let mut seen = HashSet::new();
    match names.into_iter().find(|ident| !seen.insert(&ident.name)) {
        Some(Ident { name, span }) => {
            let error = Diagnostic::at(*span, format!("there is already a {what} called `{name}`"));
            Err(error.help("rename one of them"))
        }
        None => Ok(()),
    }
}

fn places<'a>(
    names: impl Iterator<Item = &'a Ident> + Clone,
    what: &str,
) -> Checked<HashMap<Name, usize>> {
    all_differ(names.clone(), what)?;
    Ok(names.enumerate().map(|(place, ident)| (ident.name.clone(), place)).collect())
}

impl Names {
    pub fn declare(file: &File) -> Checked<Self> {
        let globals = file.globals.iter().map(|global| &global.name);
        let mut every_value: Vec<_> =
            globals.clone().chain(file.words.iter().flat_map(|set| &set.words)).collect();
        every_value.sort_by_key(|ident| ident.span.start);
        all_differ(every_value, "parameter, constant or word")?;
        all_differ(file.words.iter().map(|set| &set.name), "set of words")?;
        let mut values: HashMap<_, _> = globals
            .enumerate()
            .map(|(place, ident)| (ident.name.clone(), Meaning::Global(place)))
            .collect();
        let mut word_sets = HashMap::new();
        for set in &file.words {
            let words = set.words.iter().map(|word| word.name.clone()).collect();
            let set = Arc::new(Words { name: set.name.name.clone(), words });
            for (place, word) in set.words.iter().enumerate() {
                values.insert(word.clone(), Meaning::Word(set.clone(), place));
            }
            let list = Value::Items((0..set.words.len() as i64).map(Value::Int).collect());
            word_sets.insert(set.name.clone(), (set, list));
        }
        Ok(Self {
            values,
            functions: places(file.functions.iter().map(|each| &each.name), "function")?,
            positions: places(file.positions.iter().map(|each| &each.name), "position")?,
            word_sets,
        })
    }
}
