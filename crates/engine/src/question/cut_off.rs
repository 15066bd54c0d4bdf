//! Says where the play of a game with no largest position has been cut off.

use bestchance_compiler::{Compiled, CutOff};
use bestchance_lang::program::RuleId;
use bestchance_lang::{Diagnostic, Program};

/// What an answer rests on, if only a finite part of its game was solved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caveat {
    /// One or two sentences on it.
    pub text: String,
    /// Whether the bounds hold only if a `worth` that the rules state does.
    pub is_assumed: bool,
}

/// Such as "past `pot` = 96".
fn place(program: &Program, cut: &CutOff) -> String {
    let mut phrases = Vec::new();
    for &(rule, place, last) in &cut.fields {
        let rule = program.rule(rule);
        let owner = if program.rules.len() > 1 { format!("{}.", rule.name) } else { String::new() };
        phrases.push(format!("`{owner}{}` = {last}", rule.fields[place].name));
    }
    phrases.extend(cut.explosions.map(|count| format!("{count} explosions of a die")));
    format!("past {}", phrases.join(" or "))
}

impl Caveat {
    /// That of the answers of `game`, if it is cut off.
    pub(crate) fn of(game: &Compiled) -> Option<Self> {
        let (cut, program) = (game.cut_off()?, game.program());
        let beyond = match cut.is_assumed {
            true => "The bounds hold only if the `worth` that the rules state does",
            false => "The bounds allow for that",
        };
        let text = format!("Play is cut off {}. {beyond}.", place(program, cut));
        Some(Self { text, is_assumed: cut.is_assumed })
    }
}

/// `diagnostic`, which says that the field at `place` of `rule` grows without end.
pub(crate) fn blaming_field(
    diagnostic: Diagnostic,
    program: &Program,
    (rule, place): (RuleId, usize),
) -> Diagnostic {
    let (rule, field) = (program.rule(rule), &program.rule(rule).fields[place]);
    diagnostic
        .note(format!("the field `{}` of `{}` is growing without end", field.name, rule.name))
        .help(format!(
            "if `{}` has a limit, give it a range; if not, cap it or end the game",
            field.name
        ))
        .placed(field.span)
        .within(&program.source)
}

/// `diagnostic`, which says why `game` is cut off, if it is.
pub(crate) fn blaming_cut(diagnostic: Diagnostic, game: &Compiled) -> Diagnostic {
    let program = game.program();
    let Some(cut) = game.cut_off() else { return diagnostic };
    let blamed =
        match (cut.fields.first(), program.functions.iter().find(|it| it.explosion.is_some())) {
            (Some(&(rule, place, _)), _) => blaming_field(diagnostic, program, (rule, place)),
            (None, Some(die)) => diagnostic
                .note("this die explodes without end")
                .help("give it a limit, as in `explode(d6, 6, 20)`")
                .placed(die.span)
                .within(&program.source),
            (None, None) => diagnostic,
        };
    blamed.note(format!("play was cut off {}", place(program, cut)))
}

/// The refusal of a study whose play gets to where `game` is cut off.
pub(crate) fn beyond_reach(game: &Compiled) -> Diagnostic {
    blaming_cut(
        Diagnostic::new("this play can go on beyond the part of the game that is solved"),
        game,
    )
}
