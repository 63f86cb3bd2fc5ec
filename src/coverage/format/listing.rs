//! Decides which edges are branches and on which lines, as each compiler's `gcov -b` does.

use std::collections::HashMap;

use super::FormatError;
use super::notes::{BlockLines, Compiler, ENTRY_BLOCK, Function, Notes};

/// One branch of an object. Its numbers are positions in the object's [`Notes`].
#[derive(Clone, Copy, Debug)]
pub struct ListedBranch {
    pub source: usize,
    pub line: u32,
    pub function: usize,
    /// Whether gcov lists the line once for each function that shares it, as it does for the
    /// instances of a template since GCC 8. Otherwise their branches follow one another.
    pub apart: bool,
    pub edge: usize,
}

/// A block, and a source file and line under which its branches are shown.
type ListingPlace = (u32, usize, u32);

impl Notes<'_> {
    /// The branches, with those of any one line in gcov's order.
    pub fn listing(&self) -> Result<Vec<ListedBranch>, FormatError> {
        let modern = matches!(self.compiler, Compiler::Gcc { major: 8.. });
        let shown = || {
            let functions = self.functions.iter().enumerate();
            functions.filter(|(_, function)| !(modern && function.artificial))
        };
        let start = |function: &Function| (function.source, *function.lines.start());
        let mut functions_starting_at = HashMap::<_, u32>::new();
        for (_, function) in shown() {
            *functions_starting_at.entry(start(function)).or_default() += 1;
        }

        let mut listing = Vec::new();
        for (position, function) in shown() {
            let shares_start = modern && functions_starting_at[&start(function)] > 1;
            let exits = function.exits(self.compiler);
            for (block, source, line) in function.places(self.compiler) {
                let edges = &exits[block as usize];
                if edges.len() < 2 {
                    continue;
                }
                // A block is shown in several places, so corrupt notes could square their size.
                if listing.len() + edges.len() > self.size {
                    return Err(FormatError::Corrupt("it claims too many branches"));
                }
                listing.extend(edges.iter().map(|&edge| ListedBranch {
                    source,
                    line,
                    function: position,
                    apart: shares_start
                        && source == function.source
                        && function.lines.contains(&line),
                    edge,
                }));
            }
        }
        Ok(listing)
    }
}

impl Function<'_> {
    /// For each block, the real edges that leave it. An edge to an exception handler is real.
    fn exits(&self, compiler: Compiler) -> Vec<Vec<usize>> {
        let mut exits = vec![Vec::new(); self.blocks as usize];
        for (position, edge) in self.edges.iter().enumerate() {
            if !edge.fake {
                exits[edge.from as usize].push(position);
            }
        }
        if compiler != Compiler::Clang {
            for edges in &mut exits {
                edges.sort_by_key(|&edge| self.edges[edge].to);
            }
        }
        exits
    }

    fn places(&self, compiler: Compiler) -> Vec<ListingPlace> {
        let mut locations: Vec<Vec<&BlockLines>> = vec![Vec::new(); self.blocks as usize];
        for location in &self.locations {
            locations[location.block as usize].push(location);
        }
        let mut places = Vec::new();
        let mut current = None;
        for (block, locations) in (0..).zip(locations) {
            // gcov still takes the last block for the exit, which has been block 1 since GCC 4.8.
            let hidden_by_gcov = block == ENTRY_BLOCK || block + 1 == self.blocks;
            let lines = locations.iter().flat_map(|location| {
                location
                    .lines
                    .iter()
                    .map(|&line| (block, location.source, line))
            });
            match compiler {
                // On the block's last line, each time the block comes to that line.
                Compiler::Clang => {
                    let last = lines.clone().next_back();
                    places.extend(lines.filter(|&place| Some(place) == last));
                }
                // On the last line met, even in an earlier block.
                Compiler::Gcc { major: ..8 } => {
                    current = lines.clone().next_back().or(current);
                    let place = current.filter(|_| !hidden_by_gcov);
                    places.extend(place.map(|(_, source, line)| (block, source, line)));
                }
                // On the highest line of each stretch of the block that lies in one file.
                Compiler::Gcc { .. } => {
                    current = None;
                    for location in locations.iter().filter(|_| !hidden_by_gcov) {
                        let highest = location.lines.iter().max();
                        current = highest
                            .map(|&line| (block, location.source, line))
                            .or(current);
                        places.extend(current);
                    }
                }
            }
        }
        places
    }
}
