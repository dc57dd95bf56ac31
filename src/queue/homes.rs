//! The addresses at which a flush looks for pending values. Destinations tend to lie in arrays, so
//! the set is a bitmap for each page: a hash table of addresses would miss the cache on every call.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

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
        self.pages.entry(page).or_default()[word] |= bit;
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
        was_home
    }

    pub fn contains(&self, address: usize) -> bool {
        let (page, word, bit) = locate(address);
        self.pages.get(&page).is_some_and(|words| words[word] & bit != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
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
        assert!(homes.is_empty());
    }
}
