//! A module's table of types.

use indexmap::IndexSet;

use super::code::Signature;
use super::stream::StreamBlock;

const COUNT_RECORD: u64 = 1;
const VOID_RECORD: u64 = 2;
const POINTER_RECORD: u64 = 8;
const UNNAMED_STRUCTURE_RECORD: u64 = 18;
const NAME_RECORD: u64 = 19;
const STRUCTURE_RECORD: u64 = 20;
const FUNCTION_RECORD: u64 = 21;
const OPAQUE_POINTER_RECORD: u64 = 25;

#[derive(Default)]
pub(super) struct TypeTable(Vec<TypeShape>);

#[derive(Clone, Copy)]
enum TypeShape {
    Void,
    Pointer,
    Structure,
    Function(FunctionType),
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct FunctionType {
    pub signature: Signature,
    pub returns_value: bool,
    pub is_variadic: bool,
}

impl TypeTable {
    pub fn read(block: StreamBlock) -> Self {
        let (mut table, mut loose) = (Self::default(), IndexSet::new());
        for record in block.records() {
            table.0.push(match (record.code, &record.fields[..]) {
                (COUNT_RECORD | NAME_RECORD, _) => continue,
                (VOID_RECORD, _) => TypeShape::Void,
                (POINTER_RECORD | OPAQUE_POINTER_RECORD, _) => TypeShape::Pointer,
                (STRUCTURE_RECORD | UNNAMED_STRUCTURE_RECORD, _) => TypeShape::Structure,
                (FUNCTION_RECORD, [variadic, parts @ ..]) if let [returned, ..] = *parts => {
                    let unless_pointer = |&part: &u64| {
                        (!matches!(table.shape(part), TypeShape::Pointer)).then_some(part)
                    };
                    let outline: Vec<_> = parts.iter().map(unless_pointer).collect();
                    TypeShape::Function(FunctionType {
                        signature: Signature {
                            exact: table.0.len(),
                            loose: loose.insert_full(outline).0,
                            parameters: parts.len() - 1,
                        },
                        returns_value: !matches!(table.shape(returned), TypeShape::Void),
                        is_variadic: *variadic != 0,
                    })
                }
                _ => TypeShape::Other,
            });
        }
        table
    }

    pub fn function(&self, number: u64) -> Option<FunctionType> {
        match self.shape(number) {
            TypeShape::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn is_structure(&self, number: u64) -> bool {
        matches!(self.shape(number), TypeShape::Structure)
    }

    fn shape(&self, number: u64) -> TypeShape {
        let known = self.0.get(number as usize);
        known.copied().unwrap_or(TypeShape::Other)
    }
}
