//! The token that stands in a pending `mpz_t`: a ticket of the queue, valid at any address.
//! `_mp_d` is an address that faults, so code that bypasses us mostly crashes rather than misreads.
//!
//! Tokens come and go under the queue's lock only. `_mp_d` is stored last and loaded first, so a
//! thread that sees no tag without the lock sees a whole value.

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use slotmap::{Key, KeyData};

use crate::gmp::{Limb, Mpz};
use crate::queue::{Buffer, Ticket};

/// The top 16 bits of `_mp_d` and of `_mp_alloc`. The rest of the two hold the ticket.
pub const TAG: u16 = 0xA59C;
const LOW_BITS: u64 = (1 << 48) - 1;

/// False in a program that has never had a pending value, whose arguments then need no search.
pub static ANY_ISSUED: AtomicBool = AtomicBool::new(false);

unsafe fn limbs<'a>(z: *const Mpz) -> &'a AtomicPtr<Limb> {
    unsafe { AtomicPtr::from_ptr((&raw const (*z).limbs).cast_mut()) }
}

/// Needs no lock. GMP's temporaries may have garbage there, so true is only a suspicion.
pub unsafe fn is_tagged(z: *const Mpz) -> bool {
    unsafe { limbs(z) }.load(Ordering::Acquire).addr() >> 48 == usize::from(TAG)
}

pub unsafe fn ticket(z: *const Mpz) -> Option<Ticket> {
    unsafe {
        (is_tagged(z) && (*z).alloc as u32 >> 16 == u32::from(TAG)).then(|| {
            KeyData::from_ffi(((*z).alloc as u64) << 48 | (*z).limbs.addr() as u64 & LOW_BITS).into()
        })
    }
}

pub unsafe fn store_ticket(z: *mut Mpz, ticket: Ticket) {
    if !ANY_ISSUED.load(Ordering::Relaxed) {
        ANY_ISSUED.store(true, Ordering::Relaxed);
    }
    let bits = ticket.data().as_ffi();
    let alloc = (u32::from(TAG) << 16 | (bits >> 48) as u32) as i32;
    let limbs = ptr::without_provenance_mut((u64::from(TAG) << 48 | bits & LOW_BITS) as usize);
    unsafe { store(z, Mpz { alloc, size: 1, limbs }) }
}

/// The limbs of a ready value.
pub unsafe fn buffer(z: *const Mpz) -> Buffer {
    unsafe { Buffer { address: (*z).limbs.expose_provenance(), capacity: (*z).alloc } }
}

/// Makes `z` a ready value, whose limbs are already in `buffer`.
pub unsafe fn store_value(z: *mut Mpz, buffer: Buffer, size: i32) {
    unsafe {
        store(
            z,
            Mpz { alloc: buffer.capacity, size, limbs: ptr::with_exposed_provenance_mut(buffer.address) },
        )
    }
}

pub unsafe fn store(z: *mut Mpz, value: Mpz) {
    unsafe {
        ((*z).alloc, (*z).size) = (value.alloc, value.size);
        limbs(z).store(value.limbs, Ordering::Release);
    }
}
