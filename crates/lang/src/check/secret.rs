//! `seen by` and `show`: who learns a value.

use bestchance_solver::Owner;

use super::statement::Seat;
use super::{Checked, Checker, owners};
use crate::diagnostic::{Diagnostic, listing, suggest};
use crate::program::{LocalId, Players, Sight, Statement};
use crate::syntax::ast::{self, Ident};

impl Checker<'_> {
    /// Says that `local` is `seen by` this name alone.
    pub(super) fn keep_secret(&mut self, local: LocalId, who: &Ident) -> Checked<()> {
        let sight = Sight { audience: self.audience(who)?, hides_rolls: true };
        self.scope.locals[local.0].sight = Some(sight);
        Ok(())
    }

    /// A `show` sets a local without a name, so all that runs rules for their values may ignore it.
    pub(super) fn show(&mut self, value: &ast::Expr, who: Option<&Ident>) -> Checked<Statement> {
        let audience = who.map_or(Ok([true; 2]), |who| {
            let remedy = || "a range that ends a `show` needs `( )` around it".to_owned();
            let is_value = self.scope.find(&who.name).is_some();
            self.audience(who).map_err(|error| error.maybe_help(is_value.then(remedy)))
        })?;
        let value = self.expr(value)?;
        let local = self.scope.declare(&"".into(), value.ty.clone(), false);
        self.scope.locals[local.0].sight = Some(Sight { audience, hides_rolls: false });
        Ok(Statement::Let(local, value))
    }

    fn audience(&self, who: &Ident) -> Checked<[bool; 2]> {
        let seats = match &self.players {
            Players::One => vec![("me", Seat::Own)],
            Players::Two => vec![("me", Seat::Own), ("you", Seat::Other)],
            Players::Sides([(first, _), (second, _)]) => {
                vec![(&**first, Seat::Own), (&**second, Seat::Other)]
            }
        };
        match seats.iter().find(|(name, _)| *name == &*who.name) {
            Some(_) if self.players == Players::One => Ok([true; 2]),
            Some(&(_, seat)) => {
                let owner = owners(self.goal)[seat as usize];
                Ok([owner == Owner::Maximiser, owner == Owner::Minimiser])
            }
            None if &*who.name == "nobody" => Ok([false; 2]),
            None => {
                let names = seats.iter().map(|(name, _)| *name).chain(["nobody"]);
                Err(Diagnostic::at(who.span, format!("this game has no player `{}`", who.name))
                    .note(format!("expected {}", listing(names.clone(), "or")))
                    .maybe_help(suggest(&who.name, names)))
            }
        }
    }
}
