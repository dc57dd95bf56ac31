//! The addresses at which a flush looks for pending values. Destinations tend to lie in arrays, so
//! the set is a bitmap for each page: a hash table of addresses would miss the cache on every call.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::atomic::{AtomicU8, Ordering};

/// How many homes lie in each 16 bytes, modulo 64 MiB, for those who ask without the lock. A count that
/// reaches its limit stays there.
pub static HOME_COUNTS: [AtomicU8; 1 << 22] = [const { AtomicU8::new(0) }; 1 << 22];

fn count(address: usize) -> &'static AtomicU8 {
    &HOME_COUNTS[address / 16 % HOME_COUNTS.len()]
}

/// Needs no lock. After false, no flush touches the address.
pub fn may_be_home(address: usize) -> bool {
    count(address).load(Ordering::Acquire) != 0
}

/// Only the lock's holder writes.
fn recount(address: usize, change: i8) {
    let old = count(address).load(Ordering::Relaxed);
    if old != u8::MAX {
        count(address).store(old.wrapping_add_signed(change), Ordering::Release);
    }
}

const WORDS: usize = 8;
const PAGE: usize = 64 * WORDS;

#[derive(Default)]
pub struct Homes {
    pages: BTreeMap<usize, [u64; WORDS]>,
}

/// A bit for every eighth byte. The rare misaligned address goes to pages of its own.
fn slot(address: usize) -> usize {
    address.rotate_right(3)
}

/// An address's page, word and bit.
fn locate(address: usize) -> (usize, usize, u64) {
    (slot(address) / PAGE, slot(address) % PAGE / 64, 1 << (slot(address) % 64))
}

impl Homes {
    pub fn register(&mut self, address: usize) {
        let (page, word, bit) = locate(address);
        let word = &mut self.pages.entry(page).or_default()[word];
        if *word & bit == 0 {
            *word |= bit;
            recount(address, 1);
        }
    }

    /// Returns whether the address was registered.
    pub fn withdraw(&mut self, address: usize) -> bool {
        let (page, word, bit) = locate(address);
        let Entry::Occupied(mut page) = self.pages.entry(page) else { return false };
        let was_home = page.get()[word] & bit != 0;
        page.get_mut()[word] &= !bit;
        if page.get() == &[0; WORDS] {
            page.remove();
        }
        if was_home {
            recount(address, -1);
        }
        was_home
    }

    pub fn contains(&self, address: usize) -> bool {
        let (page, word, bit) = locate(address);
        self.pages.get(&page).is_some_and(|words| words[word] & bit != 0)
    }

    /// The addresses that follow `address` in the set's own order, which starts after 0.
    pub fn after(&self, address: usize) -> impl Iterator<Item = usize> {
        let from = slot(address) + 1;
        let words = self
            .pages
            .range(from / PAGE..)
            .flat_map(|(page, words)| words.iter().zip((page * PAGE..).step_by(64)));
        words.flat_map(move |(word, first)| {
            let later = word & u64::MAX.unbounded_shl(from.saturating_sub(first) as u32);
            let rests = std::iter::successors(Some(later), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| (first + rest.trailing_zeros() as usize).rotate_left(3))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_registered_address_is_visited_once() {
        let mut homes = Homes::default();
        let addresses = [0x1000, 0x11f8, 0x1200, 0x1ff8, 0x2000, 0x7fff_ffff_f000, 0x1004];
        addresses.iter().rev().chain(&[0x1000, 0x5000]).for_each(|&address| homes.register(address));
        assert_eq!([0x5000, 0x5000, 0x1008].map(|address| homes.withdraw(address)), [true, false, false]);
        let visited = std::iter::successors(homes.after(0).next(), |&address| homes.after(address).next());
        assert_eq!(visited.collect::<Vec<_>>(), addresses);
        assert!(homes.after(0).eq(addresses));
        assert!(addresses.iter().all(|&address| homes.contains(address) && homes.withdraw(address)));
        assert!(homes.pages.is_empty());
    }

    #[test]
    fn a_home_is_suspected_however_many_share_its_count() {
        for (first, sharers, is_forgotten) in [(0x10_0000, 3, true), (0x20_0000, 256, false)] {
            let mut homes = Homes::default();
            let addresses = (0..sharers).map(|index| first + index * 16 * HOME_COUNTS.len());
            addresses.clone().chain([first]).for_each(|address| homes.register(address));
            assert!(!may_be_home(first + 16) && !homes.withdraw(first + 8));
            assert!(addresses.into_iter().all(|address| may_be_home(address) && homes.withdraw(address)));
            assert_eq!(may_be_home(first), !is_forgotten);
        }
    }
}
