//! The addresses at which a flush looks for pending values, in the order of their calls, so that it
//! delivers early windows while later ones still run.

use std::collections::VecDeque;

use foldhash::HashMap;

#[derive(Default)]
pub struct Homes {
    /// The serial of each address's latest registration.
    current: HashMap<usize, u64>,
    /// Registrations, some of them superseded or withdrawn.
    order: VecDeque<(usize, u64)>,
    serial: u64,
}

impl Homes {
    pub fn register(&mut self, address: usize) {
        self.serial += 1;
        self.current.insert(address, self.serial);
        self.order.push_back((address, self.serial));
        if self.order.len() > 2 * self.current.len() + 64 {
            self.order.retain(|(address, serial)| self.current.get(address) == Some(serial));
        }
    }

    /// Returns whether the address was registered.
    pub fn withdraw(&mut self, address: usize) -> bool {
        self.current.remove(&address).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.current.is_empty()
    }

    /// Stands for all registrations so far.
    pub fn mark(&self) -> u64 {
        self.serial
    }

    /// The oldest address that is still registered as it was at `mark`.
    pub fn oldest(&mut self, mark: u64) -> Option<usize> {
        while let Some(&(address, serial)) = self.order.front().filter(|&&(_, serial)| serial <= mark) {
            if self.current.get(&address) == Some(&serial) {
                return Some(address);
            }
            self.order.pop_front();
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reused_address_comes_last_and_takes_no_room() {
        let mut homes = Homes::default();
        [16, 32, 48].into_iter().chain([16; 10_000]).for_each(|address| homes.register(address));
        assert!(homes.order.len() < 100);
        homes.withdraw(32);
        let mark = homes.mark();
        homes.register(64);
        let due =
            std::iter::from_fn(|| homes.oldest(mark).inspect(|&address| assert!(homes.withdraw(address))));
        assert_eq!(due.collect::<Vec<_>>(), [48, 16]);
    }
}
