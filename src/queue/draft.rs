//! A window as the queue builds it. An operand that repeats is stored once, and found by its
//! contents, since programs change a modulus in place.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::Ticket;
use crate::cost::{WINDOW_BYTES, WINDOW_CALLS};
use crate::engine::{Site, Window};
use crate::number::IntRef;
use crate::op::{Op, Widths};
use crate::plan::ValueId;

#[derive(Default)]
pub struct Draft {
    pub window: Window,
    /// The values that it reads from earlier windows, in order.
    pub imports: Vec<Ticket>,
    /// Its results. Those whose ticket is still held when it starts are wanted.
    pub exports: Vec<(ValueId, Ticket)>,
    /// The latest input with each fingerprint.
    inputs: HashMap<u32, ValueId>,
    /// Of all its values, with bounds for those not yet known.
    bits: u64,
}

impl Draft {
    pub fn input(&mut self, number: IntRef<'_>) -> ValueId {
        let entry = self.inputs.entry(fingerprint(number));
        if let Entry::Occupied(known) = &entry
            && self.window.input(*known.get()) == Some(number)
        {
            return *known.get();
        }
        self.bits += 64 * number.limbs.len() as u64;
        *entry.insert_entry(self.window.add_input(number)).get()
    }

    pub fn import(&mut self, ticket: Ticket, bits: u64) -> ValueId {
        self.bits += bits;
        self.imports.push(ticket);
        self.window.add_import()
    }

    /// Returns the id of the call's first result.
    pub fn call(
        &mut self,
        op: Op,
        operands: &[ValueId],
        result_bits: Widths,
        site: Site,
        covers: u8,
    ) -> ValueId {
        self.bits += result_bits.iter().sum::<u64>();
        self.window.add_call(op, operands, site, covers).first_result
    }

    pub fn is_empty(&self) -> bool {
        self.window.calls.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.bits >= 8 * WINDOW_BYTES || self.window.calls.len() >= WINDOW_CALLS
    }

    /// About 1 when full.
    pub fn fullness(&self) -> f64 {
        let by_calls = self.window.calls.len() as f64 / WINDOW_CALLS as f64;
        by_calls.max(self.bits as f64 / (8 * WINDOW_BYTES) as f64)
    }

    pub fn clear(&mut self) {
        self.window.clear(2 * WINDOW_BYTES as usize);
        self.imports.clear();
        self.exports.clear();
        // Clearing takes time by the table's capacity, which a small window must not pay.
        let used = self.inputs.len();
        self.inputs.shrink_to(2 * used);
        self.inputs.clear();
        self.bits = 0;
    }
}

/// Three limbs tell nearly all numbers apart, and a clash only costs a second copy.
fn fingerprint(number: IntRef<'_>) -> u32 {
    let length = number.limbs.len();
    let samples = [0, length / 2, length.wrapping_sub(1)].map(|i| number.limbs.get(i).copied().unwrap_or(0));
    let mix = |state: u64, limb: u64| (state.rotate_left(23) ^ limb).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (samples.into_iter().fold(number.size() as u64, mix) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_operands_are_one_value_and_different_ones_never_are() {
        let mut draft = Draft::default();
        let mut id = |size, limbs: [u64; 5]| draft.input(IntRef::with_size(size, &limbs));
        let first = id(5, [1, 2, 3, 4, 5]);
        assert_eq!(id(5, [1, 2, 3, 4, 5]), first);
        assert_ne!(id(-5, [1, 2, 3, 4, 5]), first);
        assert_ne!(id(5, [1, 9, 3, 4, 5]), first, "the change is in a limb that the fingerprint skips");
    }
}
