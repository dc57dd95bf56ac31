//! The two parts of a job that run on one of our threads: computing, which gives the operands back as
//! soon as they are copied, and delivering.

use bytemuck::{cast_slice, cast_slice_mut};

use super::job::HugeCall;
use super::operation::{Operation, Output, Outputs};
use super::{reference, split, text};
use crate::cuda::{Device, DeviceMachine, Error};
use crate::gmp::Calculator;
use crate::ir::{Int, IntRef, Limb, Machine, Op};
use crate::os::{self, Loan};
use crate::plan::wide::Ragged;
use crate::plan::wide::steps::Steps;
use crate::runtime::Runtime;

/// `None` if the operand is a text that only GMP can judge.
pub fn compute(device: &'static Device, task: &HugeCall, loan: Loan) -> Result<Option<Outputs>, Error> {
    let is_verified = Runtime::get().verifies_next();
    let (numbers, digits) = match (task.operation, loan.sources()) {
        (Operation::FromDigits { base, is_text: true }, [text]) => {
            let Some(values) = text::values(text, base) else { return Ok(None) };
            (0, values)
        }
        (Operation::FromDigits { .. }, [values]) => (0, values.to_vec()),
        (_, numbers) => (numbers.len(), Vec::new()),
    };
    let operands: Vec<IntRef<'_>> = task.operands(&loan).take(numbers).collect();
    if let Some(first) = task.operation.first_factor() {
        split::check_room(device, operands[first].limbs.len(), operands[first + 1].limbs.len())?;
    }
    let copies = if is_verified { Vec::from_iter(operands.into_iter().map(Int::from)) } else { Vec::new() };
    let mut results = device.on_machine(|machine| {
        let sent = send(machine, &Vec::from_iter(task.operands(&loan).take(numbers)))?;
        drop(loan);
        let mut results = task.operation.run(machine, sent, &digits)?;
        if is_verified {
            bring_home(machine, &mut results.outputs)?;
        }
        Ok(results)
    })?;
    if is_verified {
        results = reference::check(task, &copies, &digits, &results);
    }
    if let (Operation::ToDigits(spelling), Output::Digits(digits)) = (task.operation, &mut results.outputs[0])
    {
        results.exponent = spelling.spell(digits);
    }
    Ok(Some(results))
}

/// For a product that [`compute`] found too large.
pub fn compute_in_parts(
    device: &'static Device,
    task: &HugeCall,
    loan: Loan,
) -> Result<Option<Outputs>, Error> {
    let x: Vec<Int> = task.operands(&loan).map(|number| Int::copied_by(number, os::append)).collect();
    drop(loan);
    let [a, b] = [2, 1].map(|from_end| x[x.len() - from_end].view());
    let limbs = split::product(device, a.limbs, b.limbs)?;
    let negative = a.negative != b.negative;
    let results = match task.operation {
        Operation::Row { op: Op::Mul, .. } => Outputs::new([(Output::Limbs(limbs), negative)]),
        Operation::Row { op, .. } => {
            let operands = [x[0].view(), IntRef { negative, limbs: &limbs }, IntRef::word(&1)];
            Outputs::on_host([Calculator::new().run(op, operands).expect("a sum cannot fail")[0]])
        }
        _ => unreachable!("only products are split"),
    };
    Ok(Some(if Runtime::get().verifies_next() { reference::check(task, &x, &[], &results) } else { results }))
}

/// Fills each target of the loan from its output, after `skipped` limbs. If it `spares_targets`, none is
/// touched until nothing can fail any more.
pub fn deliver(
    device: &'static Device,
    mut outputs: Vec<Output>,
    skipped: &[usize],
    spares_targets: bool,
    loan: &mut Loan,
) -> Result<(), Error> {
    if outputs.iter().any(|output| matches!(output, Output::Device(_))) {
        device.on_machine(|machine| {
            if spares_targets {
                return bring_home(machine, &mut outputs);
            }
            for ((output, target), &skipped) in outputs.iter().zip(loan.targets()).zip(skipped) {
                if let (Output::Device(number), false) = (output, target.is_empty()) {
                    let target: &mut [Limb] = cast_slice_mut(target);
                    machine.read(&number.limbs(skipped..skipped + target.len()), target)?;
                }
            }
            Ok(())
        })?;
    }
    for ((output, target), skipped) in outputs.iter().zip(loan.targets()).zip(skipped) {
        if let Some(bytes) = output.on_host() {
            os::copy(target, &bytes[skipped * size_of::<Limb>()..][..target.len()]);
        }
    }
    Ok(())
}

fn bring_home(machine: &DeviceMachine<'_>, outputs: &mut [Output]) -> Result<(), Error> {
    for output in outputs {
        if let Output::Device(number) = output {
            *output = Output::Limbs(machine.fetch(number)?);
        }
    }
    Ok(())
}

/// An operand that is given twice travels once, and as a factor is transformed once.
fn send(machine: &DeviceMachine<'_>, operands: &[IntRef<'_>]) -> Result<Vec<Ragged>, Error> {
    let mut sent: Vec<Ragged> = Vec::new();
    for &operand in operands {
        let is_same = |other: &IntRef<'_>| {
            std::ptr::eq(other.limbs, operand.limbs) && other.negative == operand.negative
        };
        let earlier = operands[..sent.len()].iter().position(is_same).map(|index| sent[index].clone());
        sent.push(earlier.map_or_else(|| Ragged::sent(machine, operand), Ok)?);
    }
    Ok(sent)
}

impl HugeCall {
    fn operands<'a>(&self, loan: &'a Loan) -> impl Iterator<Item = IntRef<'a>> {
        let operand = |(bytes, negative): (&&'a [u8], bool)| IntRef { negative, limbs: cast_slice(bytes) };
        loan.sources().iter().zip(self.negative).map(operand)
    }
}
