//! The ways to run a batch of modular powers on the device, what each costs, and which is fastest.
//! docs/internals/kernels.md describes them.

use crate::ir::{FixedBase, Op, Shape, TableSize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    General,
    /// For batches that cannot fill the card.
    Few,
    /// Needs a shared modulus and tensor cores.
    Tensor,
    /// Needs a shared modulus that is a square, and tensor cores. Its builds hold half of the class.
    Square,
    /// These need a shared base and modulus, and the second tensor cores too.
    FixedBase,
    FixedBaseTensor,
}

/// How a kernel spreads a number over lanes, and its speed with odd moduli.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub words: u32,
    pub lanes: u32,
    /// The warps that each of a multiprocessor's schedulers has registers for. Where shared memory
    /// allows fewer, the launch follows the driver; two are enough to come within a fifth of these times.
    pub resident: u32,
    /// Nanoseconds per warp for the average modular product of a power, five in six of which are
    /// squares: for a warp that has its scheduler to itself, and for one of many.
    alone: f64,
    crowded: f64,
}

const fn build(words: u32, lanes: u32, resident: u32, alone: f64, crowded: f64) -> Build {
    Build { words, lanes, resident, alone, crowded }
}

const GENERAL: [Build; 12] = [
    build(8, 1, 4, 530.0, 320.0),
    build(16, 1, 4, 1540.0, 1040.0),
    build(16, 2, 4, 3050.0, 2080.0),
    build(12, 4, 4, 3200.0, 2310.0),
    build(16, 4, 4, 5740.0, 3970.0),
    build(12, 8, 4, 6520.0, 4590.0),
    build(16, 8, 4, 11_100.0, 7750.0),
    build(12, 16, 4, 12_800.0, 9050.0),
    build(16, 16, 4, 21_800.0, 15_300.0),
    build(16, 32, 4, 41_500.0, 29_200.0),
    build(32, 32, 2, 155_000.0, 114_000.0),
    build(32, 2, 2, 10_800.0, 7460.0),
];

const FEW: [Build; 8] = [
    build(4, 4, 4, 920.0, 440.0),
    build(4, 8, 4, 1450.0, 770.0),
    build(6, 8, 4, 2440.0, 1450.0),
    build(4, 16, 4, 2580.0, 1450.0),
    build(6, 16, 4, 4480.0, 2830.0),
    build(4, 32, 4, 4600.0, 2660.0),
    build(6, 32, 4, 8010.0, 5260.0),
    build(8, 32, 4, 11_400.0, 8270.0),
];

/// The last three are for batches that cannot fill the card.
const TENSOR: [Build; 10] = [
    build(32, 1, 3, 4290.0, 2830.0),
    build(24, 2, 3, 4920.0, 3060.0),
    build(16, 4, 4, 4260.0, 2590.0),
    build(24, 4, 3, 9100.0, 5580.0),
    build(16, 8, 4, 9240.0, 5150.0),
    build(24, 8, 3, 17_200.0, 10_900.0),
    build(16, 16, 4, 18_400.0, 9650.0),
    build(8, 4, 4, 1890.0, 920.0),
    build(8, 8, 4, 3070.0, 1600.0),
    build(8, 16, 4, 5830.0, 3200.0),
];

const SQUARE_MODULUS: [Build; 5] = [
    build(16, 2, 3, 7320.0, 4420.0),
    build(24, 2, 2, 13_300.0, 9080.0),
    build(16, 4, 3, 13_000.0, 7620.0),
    build(24, 4, 2, 22_900.0, 15_900.0),
    build(16, 8, 3, 23_300.0, 14_900.0),
];

/// A square and any other product, each against the average one.
const SQUARE: f64 = 0.85;
const PRODUCT: f64 = 1.16;
/// The share of its work by which a second warp delays one that was alone.
const INTERFERENCE: f64 = 0.45;
const SCHEDULERS: u32 = 4;
const WARP: u32 = 32;

/// Up to this length an exponent gets no table, which suits sparse ones such as 65537.
const SHORT_EXPONENT_BITS: u64 = 20;
const WIDEST_WINDOW: u32 = 6;
const WIDEST_TABLE_WINDOW: u32 = 16;
/// What a table may take on a device that has yet to start.
const ASSUMED_ROOM: u64 = 256 << 20;
/// A larger table leaves the cache. Each multiprocessor then reads so many of its bytes in a nanosecond, and no fewer
/// than a sector's at a time.
const CACHED_TABLE_BYTES: u64 = 16 << 20;
const SCATTERED_BYTES: f64 = 8.0;
const SECTOR_BYTES: u32 = 64;

pub struct Choice {
    pub method: Method,
    pub build: Build,
    /// That of a fixed base.
    pub table: Option<TableSize>,
    /// A new table counts only with this batch's share of all the base's powers so far. So it is made once it would
    /// have repaid itself, and its windows widen as the base goes on being used.
    pub nanoseconds: f64,
}

pub fn fastest(shape: &Shape, multiprocessors: u32, tensor_cores: bool) -> Choice {
    let applies = |method: &Method| {
        let suits = match method {
            _ if shape.hints.wants_stand_in => *method == stand_in(shape.class),
            Method::General | Method::Few => true,
            Method::Tensor => shape.shared[2],
            Method::Square => shape.hints.has_square_modulus,
            Method::FixedBase | Method::FixedBaseTensor => shape.hints.fixed_base.is_some(),
        };
        suits && (tensor_cores || !method.needs_tensor_cores())
    };
    let choice = |(method, build): (Method, Build)| {
        if let (Method::FixedBase | Method::FixedBaseTensor, Some(base)) = (method, shape.hints.fixed_base) {
            let (table, nanoseconds) = best_table(build, shape, base, multiprocessors)?;
            return Some(Choice { method, build, table: Some(table), nanoseconds });
        }
        // Reducing the base is a division, and so is worth a few products.
        let entering = 2.0 + 2.0 * shape.operand_bits[0] as f64 / f64::from(shape.class);
        let each = build.product_nanoseconds(shape.count + shape.hints.company, multiprocessors);
        Some(Choice {
            method,
            build,
            table: None,
            nanoseconds: each * (entering + products(shape, window_bits(shape))),
        })
    };
    let builds = |method: Method| method.builds_for(shape.class).map(move |build| (method, build));
    let choices = Method::ALL.into_iter().filter(applies).flat_map(builds).filter_map(choice);
    choices.min_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds)).expect("a general kernel per class")
}

/// For an estimate, the shape of rows whose shared base no device has seen.
pub fn with_new_base(mut shape: Shape) -> Shape {
    let is_fixed = shape.op == Op::Powm && shape.shared[0] && shape.shared[2];
    shape.hints.fixed_base = is_fixed.then_some(FixedBase { room: ASSUMED_ROOM, ..FixedBase::default() });
    shape
}

fn best_table(
    build: Build,
    shape: &Shape,
    base: FixedBase,
    multiprocessors: u32,
) -> Option<(TableSize, f64)> {
    let each = PRODUCT * build.product_nanoseconds(shape.count, multiprocessors);
    let read = (shape.count as f64 * f64::from(SECTOR_BYTES.max(shape.class / 8)))
        / (SCATTERED_BYTES * f64::from(multiprocessors));
    let raising = |table: TableSize| {
        let windows = shape.operand_bits[1].div_ceil(table.window_bits.into()) as f64;
        (windows + 1.0) * if table.bytes() > CACHED_TABLE_BYTES { each.max(read) } else { each }
    };
    let square = SQUARE * for_latency(shape.class).alone;
    let making = |table: TableSize| {
        let filling = build.product_nanoseconds(table.entries() as usize, multiprocessors);
        square * table.exponent_bits as f64 + PRODUCT * (filling + f64::from(table.window_bits) * build.alone)
    };
    // Exponents of one length in limbs share a table, and a new one serves all that the old one did.
    let exponent_bits = shape.operand_bits[1].max(1).next_multiple_of(64);
    let kept = base.kept.filter(|kept| kept.class == shape.class && kept.exponent_bits >= exponent_bits);
    let exponent_bits = exponent_bits.max(base.kept.map_or(0, |kept| kept.exponent_bits));
    let narrowest = kept.map_or(1, |kept| kept.window_bits + 2);
    let new = (narrowest..=WIDEST_TABLE_WINDOW).map(|window_bits| TableSize {
        class: shape.class,
        window_bits,
        exponent_bits,
    });
    let share = shape.count as f64 / (shape.count + base.earlier_powers) as f64;
    new.filter(|&table| table.bytes() <= base.room)
        .map(|table| (table, raising(table) + share * making(table)))
        .chain(kept.map(|table| (table, raising(table))))
        .min_by(|a, b| a.1.total_cmp(&b.1))
}

/// The inversions that finish a batch with negative exponents, if a kernel takes them.
pub fn inverses(shape: &Shape) -> Option<Shape> {
    let operand_bits = [shape.operand_bits[2], shape.operand_bits[2], 0];
    let class = Op::Invert.class(&operand_bits).filter(|_| shape.hints.has_negative_exponent)?;
    Some(Shape::new(Op::Invert, class, shape.count, operand_bits))
}

/// The window that takes the fewest products.
pub fn window_bits(shape: &Shape) -> u32 {
    let widest = if shape.operand_bits[1] <= SHORT_EXPONENT_BITS { 1 } else { WIDEST_WINDOW };
    (1..=widest).min_by_key(|&window| products(shape, window) as u64).expect("a window")
}

fn products(shape: &Shape, window: u32) -> f64 {
    let bits = shape.operand_bits[1] as f64;
    let stride = match shape.shared[1] {
        false => window,
        // Most likely 65537, or as sparse.
        true if shape.operand_bits[1] <= SHORT_EXPONENT_BITS => return bits,
        // Windows slide, which makes them two bits wider on average, zeros included.
        true => window + 2,
    };
    bits + bits / f64::from(stride) + f64::from(1 << window) - 2.0
}

/// The method with the fewest words in a lane, and so the shortest code.
fn stand_in(class: u32) -> Method {
    Method::Few.builds_for(class).next().map_or(Method::General, |_| Method::Few)
}

/// The layout in which one number's products follow each other soonest.
pub fn for_latency(class: u32) -> Build {
    stand_in(class).builds_for(class).next().expect("a general kernel per class")
}

impl Method {
    pub const ALL: [Method; 6] = [
        Method::General,
        Method::Few,
        Method::Tensor,
        Method::Square,
        Method::FixedBase,
        Method::FixedBaseTensor,
    ];

    pub fn builds(self) -> &'static [Build] {
        match self {
            Method::General => &GENERAL,
            Method::Few => &FEW,
            Method::Tensor => &TENSOR,
            Method::Square => &SQUARE_MODULUS,
            Method::FixedBase => for_fixed_base(&GENERAL),
            Method::FixedBaseTensor => for_fixed_base(&TENSOR),
        }
    }

    pub fn needs_tensor_cores(self) -> bool {
        matches!(self, Method::Tensor | Method::Square | Method::FixedBaseTensor)
    }

    fn class(self, build: Build) -> u32 {
        if self == Method::Square { 2 * build.bits() } else { build.bits() }
    }

    fn builds_for(self, class: u32) -> impl Iterator<Item = Build> {
        self.builds().iter().copied().filter(move |&build| self.class(build) == class)
    }
}

/// A table begins with the usual build of each class, in rising order. Beyond 8192 bits a base's powers would seldom fit.
fn for_fixed_base(builds: &[Build]) -> &[Build] {
    builds.split_inclusive(|build| build.bits() == 8192).next().unwrap_or_default()
}

impl Build {
    pub fn bits(self) -> u32 {
        32 * self.words * self.lanes
    }

    /// One product for each of `count` numbers. Those that are not resident wait for a later wave.
    fn product_nanoseconds(self, count: usize, multiprocessors: u32) -> f64 {
        let wave = |warps: u64| match warps as f64 {
            0.0 => 0.0,
            warps => (warps * self.crowded).max(self.alone + (warps - 1.0) * INTERFERENCE * self.crowded),
        };
        let warps =
            (count as u64 * u64::from(self.lanes)).div_ceil((WARP * SCHEDULERS * multiprocessors).into());
        let resident = u64::from(self.resident);
        (warps / resident) as f64 * wave(resident) + wave(warps % resident)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Hints;

    fn shape(class: u32, count: usize, exponent_bits: u64, shared: [bool; 3]) -> Shape {
        let operand_bits = [class.into(), exponent_bits, class.into()];
        with_new_base(Shape { shared, ..Shape::new(Op::Powm, class, count, operand_bits) })
    }

    /// These are the batches with which tests/properties/powers.rs reaches every kernel on the emulator.
    #[test]
    fn size_and_sharing_pick_the_method_in_every_class() {
        for method in Method::ALL {
            for class in method.builds().iter().map(|&build| method.class(build)) {
                let filling = (1 << 19) / class as usize;
                let shape = match method {
                    Method::General => shape(class, filling, 10, [false; 3]),
                    Method::Few => shape(class, 5, 10, [false; 3]),
                    Method::Tensor => shape(class, filling, 10, [false, false, true]),
                    Method::Square => {
                        let hints = Hints { has_square_modulus: true, ..Hints::default() };
                        Shape { hints, ..shape(class, 2 * filling, 10, [false, false, true]) }
                    }
                    Method::FixedBase | Method::FixedBaseTensor => {
                        shape(class, 4 * filling, 40, [true, false, true])
                    }
                };
                assert_eq!(fastest(&shape, 2, method != Method::FixedBase).method, method, "{shape:?}");
            }
        }
    }

    #[test]
    fn a_card_without_tensor_cores_keeps_to_integers() {
        assert_eq!(
            fastest(&shape(2048, 1 << 15, 2048, [false, false, true]), 132, false).method,
            Method::General
        );
    }

    #[test]
    fn estimates_are_near_the_times_measured_on_an_h100() {
        let (own, modulus) = ([false; 3], [false, false, true]);
        for (shape, milliseconds) in [
            (shape(2048, 1024, 2048, own), 6.07),
            (shape(4096, 1, 4096, own), 20.7),
            (shape(2048, 33_792, 2048, own), 78.0),
            (shape(2048, 33_792, 17, [false, true, false]), 0.642),
            (shape(1024, 262_144, 1024, modulus), 56.7),
            (shape(2048, 262_144, 2048, modulus), 393.0),
            (shape(4096, 16_896, 1000, modulus), 51.6),
        ] {
            let ratio = fastest(&shape, 132, true).nanoseconds / (milliseconds * 1e6);
            assert!((0.85..1.15).contains(&ratio), "{shape:?}: {ratio}");
        }
    }

    #[test]
    fn a_table_is_made_once_it_would_have_paid_and_widens_a_few_times_within_its_room() {
        let (mut base, mut widths) = (FixedBase { room: 2 << 30, ..FixedBase::default() }, Vec::new());
        for _ in 0..100_000 {
            let hints = Hints { fixed_base: Some(base), ..Hints::default() };
            let table =
                fastest(&Shape { hints, ..shape(2048, 100, 2048, [true, false, true]) }, 132, true).table;
            widths.push(table.map(|table| table.window_bits));
            base = FixedBase { kept: table, earlier_powers: base.earlier_powers + 100, ..base };
        }
        assert!(widths[2].is_some());
        widths.dedup();
        assert!(widths.is_sorted() && widths.len() <= 5 && widths.last() >= Some(&Some(14)), "{widths:?}");
        assert!(base.kept.unwrap().bytes() <= base.room);
    }

    #[test]
    fn windows_widen_with_the_exponent() {
        let window = |bits| window_bits(&shape(2048, 1, bits, [false; 3]));
        assert_eq!([0, 17, 64, 256, 512, 2048, 1 << 20].map(window), [1, 1, 3, 4, 5, 6, 6]);
    }
}
