//! The layout of C's types in memory, from the debug information.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::program::text::DebugInfo;

/// A larger type is not built.
const MOST_FIELDS: usize = 512;
const MOST_BYTES: u64 = 1 << 16;

/// A position in a table of shapes.
pub(super) type ShapeId = usize;

/// A type, as the flat list of its numbers and pointers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct MemoryShape {
    pub bytes: u64,
    pub fields: Vec<ShapeField>,
    /// A pointer to a structure has one behind it, and any other pointer an array.
    pub is_structure: bool,
    /// Whether it can hold something that its fields do not tell of, as a `void *` can.
    pub is_rough: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ShapeField {
    /// What follows the object's name, as in `.items[2].size`.
    pub name: String,
    pub first_bit: u64,
    pub bits: u64,
    /// Above 1 for an array of numbers.
    pub count: u64,
    pub kind: FieldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum FieldKind {
    Signed,
    Unsigned,
    Boolean,
    Character,
    Float,
    Pointer(ShapeId),
    Function,
}

impl MemoryShape {
    pub fn is_text(&self) -> bool {
        !self.is_structure
            && matches!(&self.fields[..], [only] if only.kind == FieldKind::Character)
    }

    /// What a pointer of an unknown type points to.
    fn unknown() -> Self {
        Self {
            bytes: 1,
            fields: vec![ShapeField::number(
                String::new(),
                0,
                8,
                FieldKind::Character,
            )],
            is_structure: false,
            is_rough: true,
        }
    }
}

impl ShapeField {
    fn number(name: String, first_bit: u64, bits: u64, kind: FieldKind) -> Self {
        Self {
            name,
            first_bit,
            bits,
            count: 1,
            kind,
        }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, FieldKind::Pointer(_) | FieldKind::Function)
    }
}

/// The shapes of some types, and of all that their pointers lead to.
pub(super) struct ShapeTable<'a> {
    debug_info: &'a DebugInfo<'a>,
    /// The definition of each structure, for a file that has only its name.
    definitions: HashMap<&'a str, &'a str>,
    known: HashMap<&'a str, ShapeId>,
    /// Those that a pointer leads to, and that have yet to be laid out.
    pending: Vec<(ShapeId, &'a str)>,
    shapes: Vec<MemoryShape>,
}

impl<'a> ShapeTable<'a> {
    const UNKNOWN: ShapeId = 0;

    pub fn new(debug_info: &'a DebugInfo<'a>) -> Self {
        let structures = debug_info.nodes_of_kind("DICompositeType");
        let complete = structures.filter(|it| debug_info.field(it, "size").is_some());
        Self {
            definitions: complete
                .filter_map(|it| Some((debug_info.field(it, "name")?, it)))
                .collect(),
            debug_info,
            known: HashMap::new(),
            pending: Vec::new(),
            shapes: vec![MemoryShape::unknown()],
        }
    }

    /// The shape of a variable of this type, unless that is unknown or too large.
    pub fn of_variable(&mut self, node: &'a str) -> Option<ShapeId> {
        let id = self.id_of(node);
        while let Some((id, node)) = self.pending.pop() {
            self.shapes[id] = self.laid_out(node).unwrap_or_else(MemoryShape::unknown);
        }
        (self.shapes[id] != MemoryShape::unknown()).then_some(id)
    }

    pub fn into_shapes(self) -> Vec<MemoryShape> {
        self.shapes
    }

    fn id_of(&mut self, node: &'a str) -> ShapeId {
        let Some(node) = self.bare(node) else {
            return Self::UNKNOWN;
        };
        *self.known.entry(node).or_insert_with(|| {
            self.pending.push((self.shapes.len(), node));
            self.shapes.push(MemoryShape::default());
            self.shapes.len() - 1
        })
    }

    /// Without typedefs and qualifiers. Each source file has its own copy of a structure, and all
    /// those become one. None for `void`.
    fn bare(&self, mut node: &'a str) -> Option<&'a str> {
        while let "typedef" | "const_type" | "volatile_type" | "restrict_type"
        | "enumeration_type" = self.tag(node)
        {
            node = self
                .debug_info
                .field(node, "baseType")
                .filter(|it| *it != "null")?;
        }
        let name = self.debug_info.field(node, "name");
        let is_same = |other: &&str| {
            let same =
                |name| self.debug_info.field(node, name) == self.debug_info.field(other, name);
            self.number(node, "size") == 0 || same("size") && same("line")
        };
        let is_composite = self.debug_info.kind(node) == "DICompositeType";
        let definition = name
            .filter(|_| is_composite)
            .and_then(|it| self.definitions.get(it));
        Some(definition.copied().filter(is_same).unwrap_or(node))
    }

    fn laid_out(&mut self, node: &'a str) -> Option<MemoryShape> {
        let mut shape = MemoryShape {
            bytes: self.number(node, "size") / 8,
            is_structure: self.debug_info.kind(node) == "DICompositeType",
            ..MemoryShape::default()
        };
        self.add_fields(&mut shape, node, String::new(), 0)?;
        (1..=MOST_BYTES).contains(&shape.bytes).then_some(shape)
    }

    /// None if there are too many.
    fn add_fields(
        &mut self,
        shape: &mut MemoryShape,
        node: &'a str,
        name: String,
        at: u64,
    ) -> Option<()> {
        let node = self.bare(node)?;
        let (bits, base) = (
            self.number(node, "size"),
            self.debug_info.field(node, "baseType"),
        );
        let kind = match self.tag(node) {
            "array_type" => return self.add_items(shape, base?, &name, at, bits),
            "structure_type" | "class_type" | "union_type" => {
                return self.add_members(shape, node, &name, at);
            }
            "pointer_type" | "reference_type" => match base.filter(|it| *it != "null") {
                Some(target) if self.is_function(target) => FieldKind::Function,
                Some(target) => FieldKind::Pointer(self.id_of(target)),
                None => FieldKind::Pointer(Self::UNKNOWN),
            },
            _ => match self
                .debug_info
                .field(node, "encoding")?
                .trim_start_matches("DW_ATE_")
            {
                "signed" => FieldKind::Signed,
                "boolean" => FieldKind::Boolean,
                "signed_char" | "unsigned_char" => FieldKind::Character,
                "float" => FieldKind::Float,
                _ => FieldKind::Unsigned,
            },
        };
        shape.fields.push(ShapeField::number(name, at, bits, kind));
        (shape.fields.len() <= MOST_FIELDS).then_some(())
    }

    /// An array of arrays counts as one long array.
    fn add_items(
        &mut self,
        shape: &mut MemoryShape,
        item: &'a str,
        name: &str,
        at: u64,
        bits: u64,
    ) -> Option<()> {
        let item = self.bare(item)?;
        let item_bits = self.number(item, "size");
        let count = bits.checked_div(item_bits)?;
        if count > 0 && self.debug_info.kind(item) == "DIBasicType" {
            self.add_fields(shape, item, name.to_owned(), at)?;
            shape.fields.last_mut()?.count = count;
            return Some(());
        }
        (0..count).try_for_each(|index| {
            self.add_fields(
                shape,
                item,
                format!("{name}[{index}]"),
                at + index * item_bits,
            )
        })
    }

    fn add_members(
        &mut self,
        shape: &mut MemoryShape,
        node: &'a str,
        name: &str,
        at: u64,
    ) -> Option<()> {
        let (debug_info, first) = (self.debug_info, shape.fields.len());
        for member in debug_info.items(debug_info.field(node, "elements")?) {
            let flags = debug_info.field(member, "flags").unwrap_or_default();
            if !matches!(self.tag(member), "member" | "inheritance")
                || flags.contains("StaticMember")
            {
                continue;
            }
            let own = debug_info.field(member, "name");
            let name = own.map_or_else(|| name.to_owned(), |own| format!("{name}.{own}"));
            let offset = at + self.number(member, "offset");
            self.add_fields(shape, debug_info.field(member, "baseType")?, name, offset)?;
            if flags.contains("BitField") {
                shape.fields.last_mut()?.bits = self.number(member, "size");
            }
        }
        // Which member is in use is not known, so a union's pointers stay mere bytes.
        if self.tag(node) == "union_type" {
            let members = shape.fields.split_off(first);
            shape.is_rough |= members.iter().any(ShapeField::is_pointer);
            shape
                .fields
                .extend(members.into_iter().filter(|it| !it.is_pointer()));
        }
        Some(())
    }

    fn is_function(&self, node: &'a str) -> bool {
        self.bare(node)
            .is_some_and(|it| self.debug_info.kind(it) == "DISubroutineType")
    }

    fn tag(&self, node: &str) -> &'a str {
        let tag = self.debug_info.field(node, "tag");
        tag.unwrap_or_default().trim_start_matches("DW_TAG_")
    }

    fn number(&self, node: &str, name: &str) -> u64 {
        let field = self.debug_info.field(node, name);
        field.and_then(|it| it.parse().ok()).unwrap_or(0)
    }
}
