//! Values while code is generated: known already, or in registers, or on the heap.

use bestchance_lang::{Span, Type};
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, types};

use super::bounds::Bounds;
use super::emitter::Emitter;
use crate::layout::{Lanes, SHORT};
use crate::runtime::Service;

/// The most words of a nested value that are kept in registers.
const NESTED_WORDS: usize = 256;
/// The longest range that is stored as a constant when its ends are known.
const FOLDED_RANGE: u64 = 1 << 12;

/// One word, in the runtime's encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Known(u64),
    Live(ir::Value),
    /// An integer that changes along the row: its value here, and its slope.
    Sliding([ir::Value; 2]),
}

impl Word {
    pub fn known(self) -> Option<u64> {
        match self {
            Self::Known(word) => Some(word),
            Self::Live(_) | Self::Sliding(_) => None,
        }
    }

    /// The values that the word is made of when the code runs.
    pub fn parts_mut(&mut self) -> &mut [ir::Value] {
        match self {
            Self::Known(_) => &mut [],
            Self::Live(value) => std::slice::from_mut(value),
            Self::Sliding(parts) => parts,
        }
    }
}

/// A value of any type, in the cheapest form at hand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A simple value, or the handle of a compound one.
    Word(Word),
    /// A compound value of at most [`SHORT`] items.
    Items(Vec<Word>),
    /// A list of consecutive integers: the first, and how many.
    Range([Word; 2]),
    /// A set of integers, by a mask that only the running code knows.
    Mask(Word),
    /// A bag, or the list of its items, by counts that only the running code knows.
    Counts(Lanes, Word),
    /// A compound value of at most [`SHORT`] items, of which some are not boxed yet.
    Nested(Vec<Form>),
}

impl From<Word> for Form {
    fn from(word: Word) -> Self {
        Self::Word(word)
    }
}

impl From<ir::Value> for Form {
    fn from(value: ir::Value) -> Self {
        Self::Word(Word::Live(value))
    }
}

impl Form {
    pub fn words(&self) -> Vec<Word> {
        self.clone().words_mut().into_iter().map(|word| *word).collect()
    }

    pub fn words_mut(&mut self) -> Vec<&mut Word> {
        match self {
            Self::Word(word) | Self::Mask(word) | Self::Counts(_, word) => vec![word],
            Self::Items(items) => items.iter_mut().collect(),
            Self::Range(parts) => parts.iter_mut().collect(),
            Self::Nested(items) => items.iter_mut().flat_map(Self::words_mut).collect(),
        }
    }

    /// Whether any of its words changes along the row.
    pub fn slides(&self) -> bool {
        self.words().iter().any(|word| matches!(word, Word::Sliding(_)))
    }

    /// The values that the form is made of when the code runs.
    pub fn parts(&self) -> Vec<ir::Value> {
        self.words().iter_mut().flat_map(|word| word.parts_mut().to_vec()).collect()
    }

    /// Whether [`boxed`](Emitter::boxed) would need no code.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Range([_, Word::Known(length)]) if *length > FOLDED_RANGE => false,
            Self::Nested(_) => false,
            _ => self.words().iter().all(|word| word.known().is_some()),
        }
    }
}

impl Emitter<'_, '_> {
    /// The value as one word.
    pub fn boxed(&mut self, form: &Form) -> Word {
        match form {
            Form::Word(word) => *word,
            Form::Items(items) => self.gather(items),
            Form::Range(parts) if form.is_known() => {
                self.fold(Service::Range, Span::default(), parts)
            }
            Form::Range(parts) => Word::Live(self.request(Service::Range, Span::default(), parts)),
            Form::Mask(mask) => {
                self.cached_request(Service::Unmask, Span::default(), &[(*mask).into()])
            }
            Form::Counts(lanes, counts) => {
                self.cached_request(Service::Uncount(*lanes), Span::default(), &[(*counts).into()])
            }
            Form::Nested(items) => {
                let items: Vec<_> = items.iter().map(|item| self.boxed(item)).collect();
                self.gather(&items)
            }
        }
    }

    /// The value as one word in a register.
    pub fn boxed_value(&mut self, form: &Form) -> ir::Value {
        let word = self.boxed(form);
        self.value(word)
    }

    /// The handle of the compound value with these items, which are in its order already.
    pub fn gather(&mut self, items: &[Word]) -> Word {
        let nowhere = Span::default();
        if let Some(known) = items.iter().map(|item| item.known()).collect::<Option<Vec<_>>>()
            && let Ok(handle) = self.unit.runtime.heap.store(&known)
        {
            return Word::Known(handle);
        }
        if items.len() <= 3 {
            return Word::Live(self.request(Service::Gather(items.len()), nowhere, items));
        }
        let mark = self.request(Service::Mark, nowhere, &[]);
        self.push(items);
        Word::Live(self.request(Service::Finish, nowhere, &[Word::Live(mark)]))
    }

    /// Adds to the runtime's pending items.
    pub fn push(&mut self, items: &[Word]) {
        for some in items.chunks(3) {
            self.request(Service::Push(some.len()), Span::default(), some);
        }
    }

    /// The compound value with these items.
    pub fn compound(&mut self, items: Vec<Form>) -> Form {
        let is_boxed = |item: &Form| matches!(item, Form::Word(_)) || item.is_known();
        let is_small =
            || items.iter().map(|item| item.words().len()).sum::<usize>() <= NESTED_WORDS;
        // An item that is not boxed now may be boxed at every use.
        if items.len() <= SHORT && self.is_roomy() && !items.iter().all(is_boxed) && is_small() {
            return Form::Nested(items);
        }
        let items: Vec<_> = items.iter().map(|item| self.boxed(item)).collect();
        if items.len() <= SHORT { Form::Items(items) } else { self.gather(&items).into() }
    }

    /// As [`short_items`](Self::short_items), also where they are not boxed.
    pub fn short_forms(&mut self, form: &Form) -> Option<Vec<Form>> {
        match form {
            Form::Nested(items) => Some(items.clone()),
            _ => Some(self.short_items(form)?.into_iter().map(Form::Word).collect()),
        }
    }

    /// The items of a compound value, if they are few and their number is known now.
    pub fn short_items(&mut self, form: &Form) -> Option<Vec<Word>> {
        match *form {
            Form::Items(ref items) => Some(items.clone()),
            Form::Word(Word::Known(handle)) => {
                let items = self.unit.runtime.heap.items(handle);
                (items.len() <= SHORT).then(|| items.iter().copied().map(Word::Known).collect())
            }
            Form::Range([Word::Known(low), Word::Known(length)]) if length <= SHORT as u64 => {
                Some((0..length).map(|step| Word::Known(low.wrapping_add(step))).collect())
            }
            _ => None,
        }
    }

    /// Leaves the present path for [`merge`](Self::merge) to finish.
    pub fn arm(&mut self, form: Form) -> (Block, Form) {
        let tail = self.builder.create_block();
        self.jump(tail);
        (tail, form)
    }

    /// Joins paths that each give a `ty`, of which there is at least one, and goes on after them.
    pub fn merge(&mut self, mut arms: Vec<(Block, Form)>, ty: &Type) -> Form {
        if let [(tail, form)] = &mut arms[..] {
            self.builder.switch_to_block(*tail);
            return form.clone();
        }
        if arms.iter().any(|(_, form)| matches!(form, Form::Mask(_))) {
            return self.merge_masks(arms);
        }
        if let Form::Counts(lanes, _) = arms[0].1
            && arms.iter().all(|it| matches!(it.1, Form::Counts(own, _) if own == lanes))
        {
            let words = arms.into_iter().map(|(tail, form)| (tail, form.words()[0].into()));
            return Form::Counts(lanes, self.merge(words.collect(), &Type::Int).words()[0]);
        }
        let mut lengths = Vec::new();
        for (_, form) in arms.iter().filter(|_| ty.is_compound()) {
            lengths.push(self.short_items(form).map(|items| items.len()));
        }
        let length = lengths.iter().copied().reduce(|a, b| a.filter(|_| a == b)).flatten();
        let slides =
            arms.iter().any(|(_, form)| form.slides()) && (length.is_some() || !ty.is_compound());
        let joined = self.builder.create_block();
        let mut parameter = || self.builder.append_block_param(joined, types::I64);
        let mut word = |index: Option<usize>| {
            let is_integer = *index.map_or(ty, |index| ty.part(index)) == Type::Int;
            if slides && is_integer {
                Word::Sliding([parameter(), parameter()])
            } else {
                Word::Live(parameter())
            }
        };
        let merged = match length {
            Some(length) => Form::Items((0..length).map(Some).map(word).collect()),
            None => Form::Word(word(None)),
        };
        let mut passed = Vec::new();
        for (tail, form) in arms {
            self.builder.switch_to_block(tail);
            let items = length.and_then(|_| self.short_items(&form));
            let words = items.unwrap_or_else(|| vec![self.boxed(&form)]);
            let mut arguments = Vec::new();
            for (word, target) in words.into_iter().zip(merged.words()) {
                match target {
                    Word::Sliding(_) => arguments.extend(self.value_and_slope(word)),
                    _ => arguments.push(self.value(word)),
                }
            }
            self.jump_with(joined, arguments, &mut passed);
        }
        self.enter(joined, &passed);
        merged
    }

    /// Jumps to `joined`, and widens `passed` to the bounds of all that it has been given.
    pub fn jump_with(
        &mut self,
        joined: Block,
        arguments: Vec<ir::Value>,
        passed: &mut Vec<Bounds>,
    ) {
        for (index, &argument) in arguments.iter().enumerate() {
            match passed.get_mut(index) {
                Some(bounds) => *bounds = bounds.or(self.bounds[argument]),
                None => passed.push(self.bounds[argument]),
            }
        }
        let arguments: Vec<_> = arguments.into_iter().map(BlockArg::Value).collect();
        self.builder.ins().jump(joined, &arguments);
    }

    /// Goes on at `joined`, once every path has come through [`jump_with`](Self::jump_with).
    pub fn enter(&mut self, joined: Block, passed: &[Bounds]) {
        self.builder.switch_to_block(joined);
        for (index, &bounds) in passed.iter().enumerate() {
            self.bounded(self.builder.block_params(joined)[index], bounds);
        }
    }
}
