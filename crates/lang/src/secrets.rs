//! Which parts of a program keep secrets.

use crate::diagnostic::Diagnostic;
use crate::program::{Program, Rule, Statement};

/// The statements of `rule`, nested ones too.
fn statements(rule: &Rule) -> impl Iterator<Item = &Statement> {
    let mut left = Vec::from_iter(&rule.body);
    std::iter::from_fn(move || {
        left.pop().inspect(|statement| left.extend(statement.blocks().into_iter().flatten()))
    })
}

fn has_sight(rule: &Rule) -> bool {
    rule.locals.iter().any(|local| local.sight.is_some())
}

impl Program {
    /// Whether the rules say `seen by`, `in secret` or `show` anywhere. Players then see no fields or scores.
    pub fn has_secrets(&self) -> bool {
        self.decisions.iter().any(|it| it.is_secret) || self.rules.iter().any(has_sight)
    }

    /// Says that `what` a user has asked for does not apply to these rules, as they have secrets.
    pub fn refusal_for_secrets(&self, what: &str) -> Diagnostic {
        Diagnostic::new(format!("{what} does not apply to a game with secrets"))
            .note("there, a value belongs to what a side knows, and not to a position")
            .help("`solve`, `play`, `compare`, `simulate`, `export` and `sweep` apply")
    }

    /// Fails if the rules have secrets, to which `what` a user has asked for does not apply.
    pub fn refuse_secrets(&self, what: &str) -> Result<(), Diagnostic> {
        if self.has_secrets() { Err(self.refusal_for_secrets(what)) } else { Ok(()) }
    }

    /// For each rule, whether play from a position that both players know can come to any of those words.
    pub fn leads_to_secrets(&self) -> Vec<bool> {
        let (mut sources, mut left) = (vec![Vec::new(); self.rules.len()], Vec::new());
        for (place, rule) in self.rules.iter().enumerate() {
            left.extend(has_sight(rule).then_some(place));
            for statement in statements(rule) {
                match statement {
                    Statement::Goto(goto) => sources[goto.rule.0].push(place),
                    Statement::Choose(it) if self.decisions[it.decision.0].is_secret => {
                        left.push(place);
                    }
                    _ => {}
                }
            }
        }
        let mut leads = vec![false; self.rules.len()];
        while let Some(place) = left.pop() {
            leads[place] = true;
            left.append(&mut sources[place]);
        }
        leads
    }
}
