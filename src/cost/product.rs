//! What the two ways to multiply huge numbers take on the device.

/// One multiprocessor's time for a product of two limbs, and for a butterfly.
const LIMB_PRODUCT: f64 = 0.1;
const BUTTERFLY: f64 = 0.09;
/// What one more small launch adds to a run of them.
const NEXT_LAUNCH: f64 = 3.5e3;

pub fn schoolbook_nanoseconds(limb_products: usize, multiprocessors: u32) -> f64 {
    2.0 * NEXT_LAUNCH + LIMB_PRODUCT * limb_products as f64 / f64::from(multiprocessors)
}

pub fn transform_nanoseconds(butterflies: usize, launches: usize, multiprocessors: u32) -> f64 {
    launches as f64 * NEXT_LAUNCH + BUTTERFLY * butterflies as f64 / f64::from(multiprocessors)
}
