//! Tabulation by dependence: a turn is written once for all the positions that differ only in their
//! [passengers](crate::Passengers), as the opponent's score is one in most races.
//!
//! The [builder] makes a template of it, which all threads share in a [library]. A [memo] has what is known of
//! its successors for each set of passengers, side by side. The forward pass then skips the steps that it has
//! [noted], and a task takes the [values](valuer) of later stages a window at a time.
//!
//! Whether a position has a template depends on the game alone, and so does all that is worked out from it. What
//! the caches hold changes only the time that takes.

mod builder;
mod library;
mod memo;
mod names;
mod noted;
mod valuer;

use std::sync::Arc;

use self::builder::Builder;
pub(crate) use self::library::Library;
use self::library::Template;
use self::names::Names;
pub(crate) use self::noted::Noted;
pub(crate) use self::valuer::{Evaluated, Valuer};
use crate::budget::{Budget, Limit};
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::order::Order;

/// So many templates that the library does not keep are remembered at a time.
const MOST_FLEETING: usize = 32;

/// Templates by the keys of their positions, without the passengers. A turn may have none.
struct Shelf {
    keys: KeyIndex,
    templates: Vec<Option<Arc<Template>>>,
}

impl Shelf {
    fn new(key_words: usize, budget: &Budget) -> Self {
        Self { keys: KeyIndex::new(key_words, budget), templates: Vec::new() }
    }

    fn add(&mut self, key: &[u64], template: Option<Arc<Template>>) -> Result<u32, Limit> {
        let number = self.keys.number(key)?;
        if number as usize == self.templates.len() {
            self.templates.push(template);
        }
        Ok(number)
    }
}

/// One thread's way to the templates of a game.
struct Reader {
    library: Arc<Library>,
    /// Those of the library that it has asked for, and then some that the library does not keep.
    shelves: [Shelf; 2],
    builder: Builder,
    names: Names,
    /// Whether a fleeting template needs its circuit.
    has_values: bool,
    /// How often it has found one of the library's, since it last told the library.
    hits: u64,
    /// The latest key without its passengers, and its passengers with its kind.
    own: Vec<u64>,
    passengers: Vec<u64>,
}

/// A template, as it serves one position.
struct Reading<'a> {
    template: &'a Template,
    passengers: &'a [u64],
    is_fleeting: bool,
    names: &'a mut Names,
}

impl Reader {
    fn new(library: Arc<Library>, has_values: bool, key_words: usize, budget: &Budget) -> Self {
        Self {
            shelves: [(); 2].map(|()| Shelf::new(key_words, budget)),
            builder: Builder::new(key_words, budget),
            names: Names::new(library.clone(), budget),
            library,
            has_values,
            hits: 0,
            own: vec![0; key_words],
            passengers: vec![0; key_words],
        }
    }

    /// The template of the position `key`, if it has one.
    #[inline]
    fn read(
        &mut self,
        game: &mut AnyGame,
        order: &Order,
        key: &[u64],
    ) -> Result<Option<Reading<'_>>, Limit> {
        let Some(tabulation) = &order.tabulation else { return Ok(None) };
        let Some(kind) = tabulation.of(key) else { return Ok(None) };
        for (at, (word, bits)) in key.iter().zip(&kind.bits).enumerate() {
            (self.own[at], self.passengers[at]) = (word & !bits, word & bits);
        }
        tabulation.kind.write(tabulation.kind.read(key), &mut self.passengers);
        let is_fleeting = kind.is_fleeting;
        let find = |shelf: usize| Some((shelf, self.shelves[shelf].keys.find(&self.own)?));
        let (shelf, number) = match (usize::from(is_fleeting)..2).find_map(find) {
            Some(found) => found,
            None => self.fetch(game, order, key, is_fleeting)?,
        };
        self.hits += u64::from(shelf == 0);
        let Self { shelves, passengers, names, .. } = self;
        let template = shelves[shelf].templates[number as usize].as_deref();
        Ok(template.map(|template| Reading { template, passengers, is_fleeting, names }))
    }

    /// Puts the template of `key` on a shelf, and tells where.
    #[inline(never)]
    fn fetch(
        &mut self,
        game: &mut AnyGame,
        order: &Order,
        key: &[u64],
        is_fleeting: bool,
    ) -> Result<(usize, u32), Limit> {
        let Self { library, shelves, builder, names, own, .. } = self;
        if let Some(kept) = (!is_fleeting).then(|| library.find(own)).flatten() {
            return Ok((0, shelves[0].add(own, kept)?));
        }
        let names = (self.has_values || !is_fleeting).then_some(names);
        let draft = builder.build(game, (order, key), is_fleeting, names)?;
        let hits = std::mem::take(&mut self.hits);
        let (template, is_kept) = library.enter((!is_fleeting).then_some(own), draft, hits)?;
        if shelves[1].templates.len() == MOST_FLEETING {
            shelves[1].keys.clear();
            shelves[1].templates.clear();
        }
        let shelf = usize::from(!is_kept);
        Ok((shelf, shelves[shelf].add(own, template)?))
    }
}
