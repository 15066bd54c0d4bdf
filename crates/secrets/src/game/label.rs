//! What a player can see or do, numbered. Two things look alike exactly if they have one label.

use bestchance_lang::program::Local;
use bestchance_lang::{LegalMove, Name, Seen, Type, Value};
use bestchance_solver::{Account, Budget, Limit, Side};
use foldhash::{HashMap, HashSet};

pub(crate) type LabelId = u32;

/// What sort of thing a [`Label`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A value that both sides learn.
    Public,
    /// A value that at most one learns.
    Private,
    /// A move of this side.
    Move(Side),
    /// A move of this side in a `both choose`, until the two are shown.
    Sealed(Side),
}

/// A value that is seen, or a move.
#[derive(Clone, Debug)]
pub struct Label {
    /// What it is.
    pub sort: Sort,
    /// As users write it. It has a mark at its end if an earlier label of its sort would read the same.
    pub text: String,
    /// Whether it was first met as the value of a `seen by`.
    pub(crate) is_held: bool,
    /// The arguments of a move, or the value without a name.
    pub values: Vec<(Name, Value, Type)>,
}

pub(crate) struct Labels {
    all: Vec<Label>,
    /// A compound value is part of the key, as its text may leave parts out.
    ids: HashMap<(Sort, String, Vec<Value>), LabelId>,
    texts: HashSet<(Sort, String)>,
    account: Account,
}

/// `value`, with each whole fraction as an integer, which looks the same.
fn plain(value: &Value) -> Value {
    match value {
        Value::Items(items) => Value::Items(items.iter().map(plain).collect()),
        Value::Fraction(number) if number.is_int() => {
            i64::try_from(number.numerator()).map_or_else(|_| value.clone(), Value::Int)
        }
        _ => value.clone(),
    }
}

impl Labels {
    pub fn new(budget: &Budget) -> Self {
        let (all, ids, texts) = Default::default();
        Self { all, ids, texts, account: budget.account() }
    }

    pub fn get(&self, id: LabelId) -> &Label {
        &self.all[id as usize]
    }

    pub fn of_seen(
        &mut self,
        Seen { value, ty, audience, is_held, .. }: Seen,
    ) -> Result<LabelId, Limit> {
        let sort = if audience == [true; 2] { Sort::Public } else { Sort::Private };
        let text = value.show_briefly(&ty);
        self.id(Label { sort, text, is_held, values: vec![("".into(), value, ty)] })
    }

    /// The label of `legal`, whose arguments are `declared` so.
    pub fn of_move<'a>(
        &mut self,
        sort: Sort,
        legal: &LegalMove,
        declared: impl Iterator<Item = &'a Local>,
    ) -> Result<LabelId, Limit> {
        let each = declared.zip(&legal.arguments);
        let values =
            Vec::from_iter(each.map(|(it, value)| (it.name.clone(), value.clone(), it.ty.clone())));
        let shown = values.iter().map(|(name, value, ty)| format!("{name}={}", value.show(ty)));
        let text = match values.is_empty() {
            true => legal.name.to_string(),
            false => format!("{}({})", legal.name, Vec::from_iter(shown).join(", ")),
        };
        self.id(Label { sort, text, is_held: false, values })
    }

    fn id(&mut self, mut label: Label) -> Result<LabelId, Limit> {
        const BYTES_EACH: usize = 500;
        let compound = label.values.iter().filter(|(.., ty)| ty.is_compound());
        let key = (label.sort, label.text.clone(), compound.map(|it| plain(&it.1)).collect());
        if let Some(&id) = self.ids.get(&key) {
            return Ok(id);
        }
        self.account.charge(BYTES_EACH + 3 * label.text.len())?;
        while !self.texts.insert((label.sort, label.text.clone())) {
            label.text.push('\'');
        }
        self.ids.insert(key, self.all.len() as LabelId);
        self.all.push(label);
        Ok(self.all.len() as LabelId - 1)
    }
}

impl Label {
    /// Whose move it is, if it is one.
    pub(crate) fn mover(&self) -> Option<Side> {
        match self.sort {
            Sort::Move(side) | Sort::Sealed(side) => Some(side),
            Sort::Public | Sort::Private => None,
        }
    }
}
