//! Large buffers kept for reuse. Fresh pages, on the host or the device, cost more than most of
//! the arithmetic that fills them.

use std::ops::RangeInclusive;

const MOST: usize = 12;

/// Each with its size, oldest first.
pub struct Spares<T>(Vec<(usize, T)>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Spares(Vec::new())
    }
}

impl<T> Spares<T> {
    pub fn put(&mut self, size: usize, buffer: T) {
        self.0.push((size, buffer));
    }

    /// Takes the smallest buffer of one of the `sizes`. Finding none, it drops the oldest beyond a
    /// few, since the caller is about to make another.
    pub fn take(&mut self, sizes: RangeInclusive<usize>) -> Option<T> {
        let fitting = self.0.iter().enumerate().filter(|(_, (size, _))| sizes.contains(size));
        let best = fitting.min_by_key(|(_, (size, _))| *size).map(|(index, _)| index);
        if best.is_none() {
            self.0.drain(..self.0.len().saturating_sub(MOST));
        }
        best.map(|index| self.0.remove(index).1)
    }

    pub fn total(&self) -> usize {
        self.0.iter().map(|(size, _)| size).sum()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_fit_is_reused_and_misfits_do_not_pile_up() {
        let mut spares = Spares::default();
        [300, 120, 110, 50].into_iter().for_each(|size| spares.put(size, size));
        assert_eq!([(); 3].map(|()| spares.take(100..=200)), [Some(110), Some(120), None]);
        (0..100).for_each(|_| spares.put(1, 1));
        assert_eq!((spares.take(100..=200), spares.total()), (None, MOST));
    }
}
