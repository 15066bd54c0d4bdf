//! From what a user calls a game to its typed program.

use std::path::Path;
use std::sync::Arc;

use bestchance_lang::{Diagnostic, Program, Setting, Source};

use crate::built_in::BuiltIn;
use crate::text::read_file;

/// The rules of `game`: a built-in game's name, or else a file's path.
pub fn rules_of(game: &Path) -> Result<Arc<Source>, Diagnostic> {
    let name = game.to_string_lossy();
    let extension = game.extension().map(|extension| extension.to_ascii_lowercase());
    if extension
        .is_some_and(|extension| ["prism", "pm", "nm", "smg"].iter().any(|e| extension == *e))
    {
        return Err(Diagnostic::new(format!(
            "`{name}` is a PRISM model, which cannot be read yet"
        )));
    }
    match BuiltIn::named(&name) {
        Ok(built_in) => Ok(built_in.source()),
        Err(_) if game.exists() || name.contains(['.', '/', '\\']) => match read_file(game)? {
            rules if rules.text().is_empty() => Err(Diagnostic::new(format!("`{name}` is empty"))
                .help("rules need a `position` and a `start`")),
            rules => Ok(rules),
        },
        Err(error) => {
            let file = game.with_extension("game");
            let remedy = file.exists().then(|| format!("did you mean `{}`?", file.display()));
            Err(error.maybe_help(remedy))
        }
    }
}

/// Checks `rules`, with `settings` made in order.
pub fn load(rules: &Arc<Source>, settings: &[Setting]) -> Result<Arc<Program>, Diagnostic> {
    bestchance_lang::check(rules, settings).map(Arc::new)
}
