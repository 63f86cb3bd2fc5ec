//! Decodes the records of a function's body. Values are given by their numbers.

use super::constants::signed;
use super::stream::StreamRecord;
use super::types::{FunctionType, TypeTable};

const BINARY: u64 = 2;
const CAST: u64 = 3;
const RETURN: u64 = 10;
const BRANCH: u64 = 11;
const SWITCH: u64 = 12;
const INVOKE: u64 = 13;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const COMPARE: u64 = 28;
const SELECT: u64 = 29;
const CALL: u64 = 34;
const FENCE: u64 = 36;
const ATOMIC_LOAD: u64 = 41;
const ELEMENT: u64 = 43;
const STORE: u64 = 44;
const ATOMIC_STORE: u64 = 45;
const CALL_BRANCH: u64 = 57;
/// `indirectbr` and `resume`.
const OTHER_ENDS: [u64; 2] = [31, 39];
/// Those on vectors and aggregates, `va_arg`, atomic updates, `landingpad`, `fneg` and `freeze`.
const OTHER_VALUES: [u64; 13] = [6, 7, 8, 23, 26, 27, 38, 40, 46, 47, 56, 58, 59];

const XOR: u64 = 12;
const EQUALITIES: [u64; 2] = [32, 33];
const HAS_MATH_FLAGS: u64 = 1 << 17;

pub(super) enum Instruction {
    Allocate,
    Load {
        address: usize,
    },
    Store {
        address: usize,
        value: usize,
    },
    Element {
        of_type: u64,
        base: usize,
        indices: Vec<usize>,
    },
    Cast(usize),
    Arithmetic {
        left: usize,
        right: usize,
        is_xor: bool,
    },
    Compare {
        left: usize,
        right: usize,
        is_equality: bool,
    },
    Select {
        choices: [usize; 2],
    },
    Phi(Vec<usize>),
    Call {
        callee: usize,
        of_type: FunctionType,
        arguments: Vec<usize>,
        ends_block: bool,
    },
    Return(Option<usize>),
    Branch {
        condition: Option<usize>,
    },
    /// Each case is a constant and a block.
    Switch {
        value: usize,
        cases: Vec<(usize, usize)>,
    },
    Unreachable,
    Other {
        has_value: bool,
        ends_block: bool,
    },
}

/// The fields of a record, which refer to values by their distance from the next one.
struct InstructionFields<'a> {
    rest: &'a [u64],
    next_value: usize,
}

impl InstructionFields<'_> {
    fn number(&mut self) -> Option<u64> {
        self.rest.split_off_first().copied()
    }

    fn skip(&mut self, count: usize) -> Option<()> {
        self.rest.split_off(..count).map(drop)
    }

    fn value(&mut self) -> Option<usize> {
        Some((self.next_value as u32).wrapping_sub(self.number()? as u32) as usize)
    }

    /// A value that is defined further on has its type after it.
    fn typed_value(&mut self) -> Option<usize> {
        let value = self.value()?;
        self.skip(usize::from(value >= self.next_value))?;
        Some(value)
    }

    fn call(&mut self, types: &TypeTable, ends_block: bool) -> Option<Instruction> {
        let of_type = types.function(self.number()?)?;
        let callee = self.typed_value()?;
        let fixed = (0..of_type.signature.parameters).map(|_| self.value());
        let mut arguments: Vec<_> = fixed.collect::<Option<_>>()?;
        arguments.extend(std::iter::from_fn(|| self.typed_value()));
        Some(Instruction::Call {
            callee,
            of_type,
            arguments,
            ends_block,
        })
    }
}

impl Instruction {
    /// `None` for a record that is damaged or no instruction.
    pub fn decode(record: &StreamRecord, next_value: usize, types: &TypeTable) -> Option<Self> {
        let mut fields = InstructionFields {
            rest: &record.fields,
            next_value,
        };
        let other = |has_value, ends_block| Self::Other {
            has_value,
            ends_block,
        };
        Some(match record.code {
            ALLOCA => Self::Allocate,
            LOAD | ATOMIC_LOAD => Self::Load {
                address: fields.typed_value()?,
            },
            STORE | ATOMIC_STORE => Self::Store {
                address: fields.typed_value()?,
                value: fields.typed_value()?,
            },
            ELEMENT => Self::Element {
                of_type: fields.skip(1).and_then(|()| fields.number())?,
                base: fields.typed_value()?,
                indices: std::iter::from_fn(|| fields.typed_value()).collect(),
            },
            CAST => Self::Cast(fields.typed_value()?),
            BINARY => Self::Arithmetic {
                left: fields.typed_value()?,
                right: fields.value()?,
                is_xor: fields.number()? == XOR,
            },
            COMPARE => Self::Compare {
                left: fields.typed_value()?,
                right: fields.value()?,
                is_equality: EQUALITIES.contains(&fields.number()?),
            },
            SELECT => Self::Select {
                choices: [fields.typed_value()?, fields.value()?],
            },
            PHI => {
                let distances = record.fields.get(1..)?.as_chunks().0.iter();
                let value = |&[distance, _block]: &[u64; 2]| {
                    next_value.wrapping_add_signed(-signed(distance) as isize)
                };
                Self::Phi(distances.map(value).collect())
            }
            CALL => {
                let convention = *record.fields.get(1)?;
                fields.skip(2 + usize::from(convention & HAS_MATH_FLAGS != 0))?;
                fields.call(types, false)?
            }
            INVOKE => fields.skip(4).and_then(|()| fields.call(types, true))?,
            CALL_BRANCH => {
                fields.skip(4usize.checked_add(*record.fields.get(3)? as usize)?)?;
                fields.call(types, true)?
            }
            RETURN => Self::Return(fields.typed_value()),
            BRANCH => Self::Branch {
                condition: fields.skip(2).and_then(|()| fields.value()),
            },
            SWITCH => {
                let value = fields.skip(1).and_then(|()| fields.value())?;
                let cases = record.fields.get(3..)?.as_chunks().0.iter();
                let cases = cases.map(|&[case, block]| (case as usize, block as usize));
                Self::Switch {
                    value,
                    cases: cases.collect(),
                }
            }
            UNREACHABLE => Self::Unreachable,
            FENCE => other(false, false),
            code if OTHER_ENDS.contains(&code) => other(false, true),
            code if OTHER_VALUES.contains(&code) => other(true, false),
            _ => return None,
        })
    }

    pub fn has_value(&self) -> bool {
        match self {
            Self::Call { of_type, .. } => of_type.returns_value,
            Self::Other { has_value, .. } => *has_value,
            Self::Store { .. } => false,
            _ => !self.ends_block(),
        }
    }

    pub fn ends_block(&self) -> bool {
        match self {
            Self::Call { ends_block, .. } | Self::Other { ends_block, .. } => *ends_block,
            Self::Return(_) | Self::Branch { .. } | Self::Switch { .. } | Self::Unreachable => true,
            _ => false,
        }
    }
}
