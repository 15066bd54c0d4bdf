//! From syntax trees to a [`Model`] and what is [`Asked`]: names are looked up, types are checked, and
//! formulas and renamed modules are written out.

mod asked;
mod audit;
mod bounds;
mod compose;
mod expression;
mod filter;
mod initial;
mod modules;
mod names;
mod operator;

use std::sync::Arc;

use bestchance_lang::{Diagnostic, Program, Source};
use bestchance_solver::{Account, Budget};

pub use self::asked::{Asked, Question, not_one};
use self::audit::Audit;
use self::modules::ModuleIndex;
use self::names::Names;
use crate::Checked;
use crate::model::Model;
use crate::query::Nested;
use crate::request::Request;
use crate::syntax::ast::ModelFile;

pub struct Resolved {
    pub model: Model,
    pub asked: Asked,
    /// What the terms of that refer to.
    pub nested: Vec<Nested>,
    /// The first mistake that the [`audit`] finds.
    pub mistake: Option<Diagnostic>,
    pub warning: Option<Diagnostic>,
    /// Pays for the terms and the initial states.
    _account: Account,
}

impl Resolved {
    /// `program`, with the text of the property and the warning.
    pub fn describe(&self, mut program: Program) -> Program {
        if let Some(property) = &mut program.property {
            (property.text, property.warning) = (self.asked.text.clone(), self.warning.clone());
        }
        program
    }
}

pub fn resolve(
    source: &Arc<Source>,
    file: &ModelFile,
    request: &Request,
    budget: &Budget,
) -> Checked<Resolved> {
    let mut copies = budget.account();
    let index = ModuleIndex::new(file, &mut copies)?;
    let mut names = Names::new(source, file, request, budget)?;
    let (model, initial) = modules::model(&mut names, file, &index)?;
    names.set_label("init", initial.condition.clone());
    names.set_label("deadlock", model.is_deadlocked());
    let asked = asked::asked(&mut names, (&model, &initial), request)?;
    let audit = Audit::new(file, &model);
    let mistake = audit.check(&names, request).err();
    let warning = audit.idle_change().map(|warning| warning.within(source));
    Ok(Resolved { model, asked, nested: names.nested, mistake, warning, _account: names.account })
}
