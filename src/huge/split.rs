//! A product that is too large for the device, from halves that are added up on the host.

use crate::cuda::{Device, DeviceMachine, Error};
use crate::ir::{IntRef, Limb, Machine};
use crate::os;
use crate::plan::wide::steps::Steps;

/// If not even factors of this length fit, the device has no memory to speak of.
const LEAST_LIMBS: usize = 64;

/// Fails, before anything is copied, for a product that could not fit an empty device.
pub fn check_room(device: &Device, a_limbs: usize, b_limbs: usize) -> Result<(), Error> {
    let numbers = 2 * (a_limbs + b_limbs) * size_of::<Limb>();
    let needed = numbers + DeviceMachine::product_bytes(a_limbs, b_limbs).ok_or(Error::TooLong)?;
    if needed <= device.memory_limit() { Ok(()) } else { Err(Error::OverCap { needed }) }
}

/// Neither factor is 0.
pub fn product(device: &'static Device, a: &[Limb], b: &[Limb]) -> Result<Vec<Limb>, Error> {
    let mut limbs = vec![0; a.len() + b.len()];
    os::prepare_to_fill(&mut limbs);
    multiply(device, &mut limbs, a, b)?;
    limbs.truncate(IntRef::trimming(&limbs).limbs.len());
    Ok(limbs)
}

/// The halves' products go straight to their places, so the host adds only where they overlap.
fn multiply(device: &'static Device, to: &mut [Limb], a: &[Limb], b: &[Limb]) -> Result<(), Error> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let whole = check_room(device, long.len(), short.len())
        .and_then(|()| device.on_machine(|m| m.read(&m.product(&m.number(long)?, &m.number(short)?)?, to)));
    match whole {
        Err(error) if error.is_passing() && long.len() > LEAST_LIMBS => {
            let (low, high) = long.split_at(long.len() / 2);
            multiply(device, &mut to[..low.len() + short.len()], low, short)?;
            let (upper, mut overlap) = (&mut to[low.len()..], Vec::new());
            os::append(&mut overlap, &upper[..short.len()]);
            multiply(device, upper, high, short).map(|()| add(upper, &overlap))
        }
        whole => whole,
    }
}

fn add(sum: &mut [Limb], term: &[Limb]) {
    let mut carry = 0;
    for (index, limb) in sum.iter_mut().enumerate() {
        let Some(&addend) = term.get(index).or((carry > 0).then_some(&0)) else { break };
        let wide = u128::from(*limb) + u128::from(addend) + carry;
        (*limb, carry) = (wide as Limb, wide >> 64);
    }
}
