//! Reads the code of a whole module.

use std::collections::VecDeque;

use super::body::{BodyReader, FunctionBody, exposed_by};
use super::code::{CodePlace, ModuleCode, Operand, SymbolCode, Variable};
use super::constants::{Constant, ConstantTable};
use super::contents::{
    BLOCK_INFO, CONSTANTS_BLOCK, FUNCTION_BLOCK, FUNCTION_RECORD, LOCATION_RECORD, METADATA_BLOCK,
    TYPE_BLOCK, VARIABLE_RECORD, module_and_names, name_in,
};
use super::instruction::Instruction;
use super::metadata::DebugNodes;
use super::stream::{SharedAbbreviations, StreamBlock, StreamEntry, StreamRecord};
use super::types::TypeTable;

const ALIAS_RECORD: u64 = 14;
const RESOLVED_FUNCTION_RECORD: u64 = 15;
const SAME_LOCATION_RECORD: u64 = 33;

#[derive(Default)]
struct ModuleReader {
    shared: SharedAbbreviations,
    types: TypeTable,
    constants: ConstantTable,
    symbols: Vec<SymbolCode>,
    /// The functions whose bodies are still to come, in the order that they do.
    awaited: VecDeque<usize>,
}

/// `stream` begins after the magic. `None` if it is damaged, or from before LLVM 5.
pub(super) fn code_of(stream: &[u8]) -> Option<ModuleCode> {
    let (module, names) = module_and_names(stream)?;
    let (mut reader, mut nodes) = (ModuleReader::default(), DebugNodes::default());
    for entry in module {
        match entry {
            StreamEntry::Record(record) => reader.read_symbol(&record, names)?,
            StreamEntry::Block(block) => match block.id {
                BLOCK_INFO => reader.shared = block.into_shared()?,
                TYPE_BLOCK => reader.types = TypeTable::read(block),
                CONSTANTS_BLOCK => reader.read_initial_values(block),
                METADATA_BLOCK => nodes.read(block),
                FUNCTION_BLOCK => nodes.in_function(|nodes| reader.read_function(block, nodes))?,
                _ => {}
            },
        }
    }
    Some(ModuleCode {
        initial: reader.initial_values(),
        symbols: reader.symbols,
    })
}

impl ModuleReader {
    /// Passes over a record that is no symbol.
    fn read_symbol(&mut self, record: &StreamRecord, names: &[u8]) -> Option<()> {
        let mut symbol = SymbolCode::default();
        let constant = match (record.code, &record.fields[..]) {
            (VARIABLE_RECORD, &[_, _, _, _, initial, ..]) => Constant::Symbol {
                initial: (initial as usize).checked_sub(1),
            },
            (FUNCTION_RECORD, &[_, _, of_type, _, is_declared, ..]) => {
                symbol.signature = Some(self.types.function(of_type)?.signature);
                if is_declared == 0 {
                    symbol.steps = Some(Vec::new());
                    self.awaited.push_back(self.symbols.len());
                }
                Constant::Symbol { initial: None }
            }
            (ALIAS_RECORD, &[_, _, _, _, named, ..]) => Constant::Same(named as usize),
            (RESOLVED_FUNCTION_RECORD, _) => Constant::Other,
            _ => return Some(()),
        };
        symbol.name = name_in(record, names)?;
        self.symbols.push(symbol);
        self.constants.0.push(constant);
        Some(())
    }

    fn read_initial_values(&mut self, block: StreamBlock) {
        self.constants.read(block.with(&self.shared));
        for (symbol, constant) in self.symbols.iter_mut().zip(&self.constants.0) {
            if let Constant::Symbol {
                initial: Some(value),
            } = *constant
            {
                symbol.mentions = self.constants.symbols_in(value);
            }
        }
    }

    fn initial_values(&self) -> Vec<(Variable, Operand)> {
        let mut values = Vec::new();
        for (number, constant) in self.constants.0.iter().enumerate() {
            match constant {
                Constant::Symbol { initial } => {
                    let value = initial.map(|it| self.constants.operand(it));
                    values.push((Variable::Global(number), value.unwrap_or_default()));
                }
                Constant::Aggregate { of_type, items } if self.types.is_structure(*of_type) => {
                    let structure = *of_type as usize;
                    values.extend(items.iter().enumerate().map(|(index, &item)| {
                        (
                            Variable::Member { structure, index },
                            self.constants.operand(item),
                        )
                    }));
                }
                _ => {}
            }
        }
        let mentioned = self.symbols.iter().flat_map(|symbol| &symbol.mentions);
        let exposed = mentioned.flat_map(|&symbol| exposed_by(symbol, &self.symbols));
        values.extend(exposed.map(|variable| (variable, Operand::Unknown)));
        values
    }

    fn read_function(&mut self, block: StreamBlock, nodes: &mut DebugNodes) -> Option<()> {
        let function = self.awaited.pop_front()?;
        let first_parameter = self.constants.0.len();
        let parameters = self.symbols[function].signature?.parameters;
        self.constants
            .0
            .extend((0..parameters).map(|_| Constant::Other));

        let mut instructions: Vec<(Instruction, Option<CodePlace>)> = Vec::new();
        let (mut values, mut place) = (0, None);
        for entry in block.with(&self.shared) {
            let record = match entry {
                StreamEntry::Record(record) => record,
                StreamEntry::Block(block) => {
                    match block.id {
                        CONSTANTS_BLOCK => self.constants.read(block.with(&self.shared)),
                        METADATA_BLOCK => nodes.read(block),
                        _ => {}
                    }
                    continue;
                }
            };
            if let (LOCATION_RECORD, &[line, _column, scope, ..]) =
                (record.code, &record.fields[..])
            {
                let file = nodes.file_of(scope).filter(|_| line > 0).cloned();
                place = file.map(|file| CodePlace {
                    file,
                    line: line as u32,
                });
            }
            if matches!(record.code, LOCATION_RECORD | SAME_LOCATION_RECORD) {
                instructions.last_mut()?.1.clone_from(&place);
            } else if let Some(instruction) =
                Instruction::decode(&record, self.constants.0.len() + values, &self.types)
            {
                values += usize::from(instruction.has_value());
                instructions.push((instruction, None));
            }
        }
        let body = FunctionBody {
            instructions,
            first_value: self.constants.0.len(),
            first_parameter,
        };
        let steps = BodyReader::steps(function, &body, &self.symbols, &self.constants, &self.types);
        self.symbols[function].steps = Some(steps);
        self.constants.0.truncate(first_parameter);
        Some(())
    }
}
