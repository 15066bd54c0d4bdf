//! The locals of the function, position or constant being checked.

use std::collections::{HashMap, HashSet};

use crate::program::{Explosion, Local, LocalId};
use crate::types::{Name, Type};

#[derive(Default)]
pub(super) struct Scope {
    /// Every local so far, also those whose block has ended.
    pub locals: Vec<Local>,
    /// How many of the first locals are the fields of a position.
    pub fields: usize,
    /// The locals in scope, each with the one that its name meant before.
    open: Vec<(LocalId, Option<LocalId>)>,
    meanings: HashMap<Name, LocalId>,
    /// The locals that a decision sees, if they are in scope.
    pub visible: Vec<LocalId>,
    /// While one move of a `both choose` is checked: the names of the other's arguments, and the
    /// first local that is the move's own.
    pub hidden: Option<(HashSet<Name>, LocalId)>,
    /// The join of the types returned so far. It is `None` outside functions.
    pub returns: Option<Type>,
    /// The locals that are `var`s, each with the place in the text where it is declared.
    pub variables: HashMap<LocalId, usize>,
    /// By those places, the types that assignments have shown `var`s to need.
    pub needed: HashMap<usize, Type>,
    /// Whether the last error only means that `needed` has grown, so that checking starts over.
    pub is_outdated: bool,
    /// Whether this is the `start` or a `require`.
    pub is_opening: bool,
    /// Rolls, `choose`s and `score`s so far.
    pub events: usize,
    /// Set if this is the function for a die that explodes without limit.
    pub explosion: Option<Explosion>,
}

impl Scope {
    pub fn declare(&mut self, name: &Name, ty: Type, rolled: bool) -> LocalId {
        let id = LocalId(self.locals.len());
        self.locals.push(Local { rolled, ..Local::plain(name.clone(), ty) });
        self.open.push((id, self.meanings.insert(name.clone(), id)));
        if rolled {
            self.visible.push(id);
        }
        id
    }

    pub fn find(&self, name: &str) -> Option<LocalId> {
        self.meanings.get(name).copied()
    }

    /// Whether `name` is an argument of the other player's move. An outer name that the argument
    /// shadows is hidden with it, as a reader could not tell which of the two is meant.
    pub fn is_hidden(&self, name: &str) -> bool {
        self.hidden.as_ref().is_some_and(|(names, first_own)| {
            names.contains(name) && self.find(name).is_none_or(|id| id < *first_own)
        })
    }

    /// The names in scope, the latest first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.open.iter().rev().map(|(id, _)| &*self.locals[id.0].name)
    }

    /// A mark for [`leave`](Self::leave).
    pub fn enter(&self) -> LocalId {
        LocalId(self.locals.len())
    }

    /// Ends the locals declared since `mark`.
    pub fn leave(&mut self, mark: LocalId) {
        while let Some((id, earlier)) = self.open.pop_if(|(id, _)| *id >= mark) {
            let name = &self.locals[id.0].name;
            match earlier {
                Some(earlier) => self.meanings.insert(name.clone(), earlier),
                None => self.meanings.remove(name),
            };
        }
        while self.visible.pop_if(|id| *id >= mark).is_some() {}
    }
}
