//! Threads that take work within a microsecond, because each watches for more for a while after its
//! last. Work never queues: it goes to a thread that is free, or to a new one.

use std::sync::{Arc, Mutex};

use crate::bell::{Bell, Receipt};
use crate::cost;
use crate::gmp::lending;

type Work = Box<dyn FnOnce() -> Receipt + Send>;

pub struct Crew {
    name: &'static str,
    most: usize,
    roster: Mutex<Roster>,
}

#[derive(Default)]
struct Roster {
    started: usize,
    /// The last is the likeliest to be awake.
    idle: Vec<Arc<Post>>,
}

#[derive(Default)]
struct Post {
    bell: Bell,
    work: Mutex<Option<Work>>,
}

/// A thread that waits to be given work.
#[must_use]
pub struct Hand(Arc<Post>);

impl Crew {
    pub fn new(name: &'static str, most: usize) -> Self {
        Crew { name, most, roster: Mutex::default() }
    }

    /// `None` if all are busy, or the system has no thread to give.
    pub fn recruit(&'static self) -> Option<Hand> {
        let mut roster = self.roster.lock().unwrap();
        if let Some(post) = roster.idle.pop() {
            return Some(Hand(post));
        }
        let post = (roster.started < self.most).then(Arc::<Post>::default)?;
        let hand = Hand(post.clone());
        super::spawn(self.name, move || self.serve(&post)).ok()?;
        roster.started += 1;
        Some(hand)
    }

    fn serve(&self, post: &Arc<Post>) {
        loop {
            post.bell.wait();
            let work = post.work.lock().unwrap().take();
            // Whoever hears the receipt finds this thread free for the next step.
            let _receipt = work.map(|work| work());
            self.roster.lock().unwrap().idle.push(post.clone());
        }
    }

    /// Copies with the help of as many free threads as the length repays.
    pub fn copy(&'static self, to: &mut [u8], from: &[u8]) {
        if from.len() < cost::SHARED_COPY_BYTES {
            return to.copy_from_slice(from);
        }
        let hands: Vec<_> = (1..from.len() / cost::COPY_SHARE_BYTES).map_while(|_| self.recruit()).collect();
        let share = from.len().div_ceil(hands.len() + 1);
        let mut shares = to.chunks_mut(share).zip(from.chunks(share));
        lending(|lender| {
            for (hand, (to, from)) in hands.into_iter().zip(&mut shares) {
                let mut loan = lender.lend(vec![from], vec![to]);
                hand.give(move || {
                    loan.copy();
                    loan.end()
                });
            }
            shares.for_each(|(to, from)| to.copy_from_slice(from));
        });
    }
}

impl Hand {
    pub fn give(self, work: impl FnOnce() -> Receipt + Send + 'static) {
        *self.0.work.lock().unwrap() = Some(Box::new(work));
        self.0.bell.ring();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_copy_is_whole_at_any_length() {
        let crew = Box::leak(Box::new(Crew::new("test", 3)));
        for length in [0, 1, cost::SHARED_COPY_BYTES, cost::SHARED_COPY_BYTES + 1, 3_000_001] {
            let from: Vec<u8> = (0..length).map(|index| (index % 251) as u8 + 1).collect();
            let mut to = vec![0; length];
            crew.copy(&mut to, &from);
            assert!(to == from, "{length} bytes");
        }
        assert_eq!(crew.roster.lock().unwrap().idle.len(), 3);
    }
}
