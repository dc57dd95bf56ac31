//! The layout and the kernel of a mapped function. It is compiled for the call, so any layout will do.

use std::sync::Arc;

use super::{DeviceProperties, Kernel, Layout, THREADS};
use crate::os::settings::SETTINGS;

/// It holds a float of 8192 bits, which has two limbs more.
pub const WIDEST_BITS: u64 = 9216;
/// A function keeps several numbers and a product in its registers, of which a thread has 255.
const MOST_WORDS: u32 = 20;
/// A lane that has a number to itself exchanges nothing. To a short function that is worth more than the registers that
/// it lacks; a long one would take twice as long to compile.
const MOST_WORDS_ALONE: u32 = 32;
/// With fewer, the lanes would spend more time on exchanges than they save.
const FEWEST_WORDS: u32 = 8;

pub struct FunctionSource {
    /// All of the kernel.
    pub text: Arc<str>,
    pub is_short: bool,
}

fn fewest_lanes(bits: u64) -> u64 {
    bits.div_ceil(32 * u64::from(MOST_WORDS)).next_power_of_two()
}

/// The width for numbers of `bits`. It has a layout with the fewest lanes.
pub fn width(bits: u64) -> u64 {
    bits.max(1).next_multiple_of(64 * fewest_lanes(bits).max(2))
}

/// Rows that leave some of the device's schedulers idle are spread over more lanes.
fn layout(width: u64, count: usize, is_short: bool, properties: &DeviceProperties) -> Layout {
    let (length, room) = (width as u32 / 32, (properties.multiprocessors * THREADS) as usize / count.max(1));
    let fewest = if is_short && length <= MOST_WORDS_ALONE { 1 } else { fewest_lanes(width) as u32 };
    let spread = (room as u32).min(length / FEWEST_WORDS);
    // Two lanes lose more by their exchanges than they gain over one.
    let wanted = if spread < 4 { fewest } else { spread.max(fewest) };
    let wanted = SETTINGS.map_lanes.unwrap_or(wanted).clamp(length.div_ceil(64).next_power_of_two(), 32);
    // A lane holds whole limbs.
    let lanes = 1 << wanted.ilog2().min(length.trailing_zeros() - 1);
    (length / lanes, lanes)
}

impl Kernel {
    pub(in crate::cuda) fn of_function(
        source: &FunctionSource,
        defines: &[(&'static str, u32)],
        (width, count): (u64, usize),
        properties: &DeviceProperties,
    ) -> Self {
        let layout = layout(width, count, source.is_short, properties);
        Kernel { text: Some(source.text.clone()), ..Kernel::new("map", layout, defines) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_has_a_layout_for_few_rows_and_for_many() {
        let properties = DeviceProperties { multiprocessors: 132, ..Default::default() };
        for bits in 0..=WIDEST_BITS {
            for (count, is_short) in [(1, true), (8192, false), (1 << 20, false), (1 << 20, true)] {
                let (width, (words, lanes)) =
                    (width(bits), layout(width(bits), count, is_short, &properties));
                assert!(bits <= width && width <= WIDEST_BITS && self::width(width) == width, "{bits}");
                let most = if is_short && lanes == 1 { MOST_WORDS_ALONE } else { MOST_WORDS };
                assert!(u64::from(32 * words * lanes) == width && words % 2 == 0 && words <= most, "{bits}");
            }
        }
        assert_eq!([8192, 1 << 20].map(|count| layout(512, count, false, &properties)), [(16, 1); 2]);
        assert_eq!([4096, 8192].map(|count| layout(1024, count, true, &properties)), [(8, 4), (32, 1)]);
        assert_eq!(layout(1024, 1 << 20, false, &properties), (16, 2));
    }
}
