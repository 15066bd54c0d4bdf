//! Code that looks a result up in its call site's own [cache](crate::runtime::caches), and so
//! leaves generated code only for a key that is new.

use std::mem::offset_of;

use bestchance_lang::Span;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::emitter::Emitter;
use super::value::{Form, Word};
use crate::native::Registers;
use crate::runtime::Service;
use crate::runtime::caches::{HEAD_WORDS, MULTIPLIER};

/// The longest key. One with more words would seldom come again.
pub const KEY_WORDS: usize = 8;
/// Further call sites get no cache.
const MOST_CACHES: usize = 2048;

impl Emitter<'_, '_> {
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
        if key.len() > KEY_WORDS || self.unit.runtime.caches.count() >= MOST_CACHES {
            return find(self);
        }
        let cache = self.unit.runtime.caches.add(key.len());
        let entry_words = (HEAD_WORDS + key.len()) as i64;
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

    /// The result in `entry`, and whether that is not the one for `key`.
    fn read_entry(&mut self, entry: ir::Value, key: &[ir::Value]) -> (ir::Value, ir::Value) {
        let is_used = self.load(entry, 0);
        let mut differences = self.builder.ins().bxor_imm_u(is_used, 1);
        for (index, &word) in key.iter().enumerate() {
            let stored = self.load(entry, HEAD_WORDS + index);
            let difference = self.builder.ins().bxor(stored, word);
            differences = self.builder.ins().bor(differences, difference);
        }
        (self.load(entry, 1), self.builder.ins().icmp_imm_u(IntCC::NotEqual, differences, 0))
    }
}
