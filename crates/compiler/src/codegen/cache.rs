//! Code that looks a result up in its call site's own [cache](crate::runtime::caches), and so
//! leaves generated code only for a key that is new.

use std::mem::offset_of;

use bestchance_lang::Span;
use bestchance_lang::program::FunctionId;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::emitter::Emitter;
use super::value::{Form, Word};
use crate::native::Registers;
use crate::runtime::Service;
use crate::runtime::caches::MULTIPLIER;

/// The longest key. One with more words would seldom come again.
pub const KEY_WORDS: usize = 8;
/// Further call sites get no cache.
const MOST_CACHES: usize = 2048;

/// Calls whose keys mean the same: the function, its arguments with a blank for each register, and
/// how many bits of the key each register takes.
#[derive(PartialEq, Eq, Hash)]
pub struct CallKind(FunctionId, Vec<Form>, Vec<Option<u32>>);

impl Emitter<'_, '_> {
    /// What [`native_call`](Self::native_call) gives, from a cache that like calls share.
    pub fn cached_call(&mut self, id: FunctionId, arguments: &[Form]) -> ir::Value {
        let key: Vec<_> = arguments.iter().flat_map(|form| self.steady_words(form)).collect();
        let mut blanks = arguments.to_vec();
        let words = blanks.iter_mut().flat_map(Form::words_mut);
        words
            .filter(|word| word.known().is_none())
            .for_each(|word| *word = Word::Live(ir::Value::from_u32(0)));
        let kind = CallKind(id, blanks, key.iter().map(|&word| self.bounds[word].bits()).collect());
        let mut cache = self.unit.call_caches.get(&kind).copied();
        let result = self.cached_in(&mut cache, &key, |this| this.native_call(id, arguments));
        self.unit.call_caches.extend(cache.map(|cache| (kind, cache)));
        result
    }

    /// The word that `find` gives, which depends on `forms` alone.
    pub fn cached_by(
        &mut self,
        forms: &[Form],
        find: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let key: Vec<_> = forms.iter().flat_map(|form| self.steady_words(form)).collect();
        self.cached(&key, find)
    }

    /// As [`fold`](Self::fold), for a service without effects. The forms are boxed on a miss only.
    pub fn cached_request(&mut self, service: Service, span: Span, forms: &[Form]) -> Word {
        let boxed = |this: &mut Self| forms.iter().map(|form| this.boxed(form)).collect::<Vec<_>>();
        if forms.iter().all(Form::is_known) || !self.is_roomy() {
            let words = boxed(self);
            return self.fold(service, span, &words);
        }
        Word::Live(self.cached_by(forms, |this| {
            let words = boxed(this);
            this.request(service, span, &words)
        }))
    }

    /// The word that `find` gives, which depends on `key` alone.
    pub fn cached(
        &mut self,
        key: &[ir::Value],
        find: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        self.cached_in(&mut None, key, find)
    }

    /// As [`cached`](Self::cached), with this cache, or else with a new one that is left here.
    fn cached_in(
        &mut self,
        cache: &mut Option<usize>,
        key: &[ir::Value],
        find: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        if key.len() > KEY_WORDS || self.unit.runtime.caches.count() >= MOST_CACHES {
            return find(self);
        }
        let key = &self.packed_key(key)[..];
        let cache = *cache.get_or_insert_with(|| self.unit.runtime.caches.add(key.len()));
        let entry_words = key.len() as i64 + 1;
        let hash = key.iter().fold(self.constant(0), |hash, &word| {
            let mixed = self.builder.ins().iadd(hash, word);
            self.builder.ins().imul_imm_s(mixed, MULTIPLIER as i64)
        });
        let directory = self.register(offset_of!(Registers, caches));
        let (table, shift) = (self.load(directory, 2 * cache), self.load(directory, 2 * cache + 1));
        let place = self.builder.ins().ushr(hash, shift);
        let skipped = self.builder.ins().imul_imm_u(place, entry_words);
        let home = self.offset(table, skipped);
        let (usual, is_elsewhere) = self.read_entry(home, key);
        self.rarely_instead(usual, is_elsewhere, |this| {
            let [search, found] = [(); 2].map(|()| this.builder.create_block());
            let entry = this.builder.append_block_param(search, types::I64);
            let result = this.builder.append_block_param(found, types::I64);
            this.builder.ins().jump(search, &[home.into()]);
            this.builder.switch_to_block(search);
            let [in_use, missing] = [(); 2].map(|()| this.builder.create_block());
            let is_used = this.load(entry, 0);
            this.builder.ins().brif(is_used, in_use, &[], missing, &[]);

            this.builder.switch_to_block(in_use);
            let next = this.builder.ins().iadd_imm_u(entry, 8 * entry_words);
            let (stored, differs) = this.read_entry(next, key);
            this.builder.ins().brif(differs, search, &[next.into()], found, &[stored.into()]);

            this.builder.switch_to_block(missing);
            let fresh = Word::Live(find(this));
            this.push(&key.iter().copied().map(Word::Live).collect::<Vec<_>>());
            let fresh =
                this.request(Service::Remember(cache, key.len()), Span::default(), &[fresh]);
            this.builder.ins().jump(found, &[fresh.into()]);
            this.builder.switch_to_block(found);
            result
        })
    }

    /// The same key in fewer words: values with narrow bounds share one. The first word is odd.
    fn packed_key(&mut self, values: &[ir::Value]) -> Vec<ir::Value> {
        let (mut words, mut used) = (vec![self.constant(1)], vec![1]);
        for &value in values {
            let bits = self.bounds[value].bits().unwrap_or(u64::BITS);
            let Some(word) = used.iter().position(|used| used + bits <= u64::BITS) else {
                words.push(value);
                used.push(bits);
                continue;
            };
            let shifted = self.builder.ins().ishl_imm_u(value, i64::from(used[word]));
            words[word] = self.builder.ins().bor(words[word], shifted);
            used[word] += bits;
        }
        words
    }

    /// The result in `entry`, and whether that is not the one for `key`.
    fn read_entry(&mut self, entry: ir::Value, key: &[ir::Value]) -> (ir::Value, ir::Value) {
        let mut differences = self.constant(0);
        for (index, &word) in key.iter().enumerate() {
            let stored = self.load(entry, index);
            let difference = self.builder.ins().bxor(stored, word);
            differences = self.builder.ins().bor(differences, difference);
        }
        let differs = self.builder.ins().icmp_imm_u(IntCC::NotEqual, differences, 0);
        (self.load(entry, key.len()), differs)
    }
}
