//! A test that shares its large objects with its seed, written as the differences from that.
//!
//! A trial on an example of megabytes writes hundreds of tests that each differ in a few bytes.

use super::{KTest, KTestError};
use crate::model::SymbolicObject;

/// Put before the name of an object that holds three numbers and then some bytes: which of the seed's
/// objects it is made of, and how many of that one's bytes go before and after its own.
const PREFIX: &[u8] = b"kleetune_patch:";
/// An object that shares less than this stays whole.
const LEAST_SHARED: usize = 4096;

impl KTest {
    pub fn into_patch_on(mut self, seed: &Self) -> Self {
        for object in self
            .objects
            .iter_mut()
            .filter(|it| it.bytes.len() >= LEAST_SHARED)
        {
            let shares = seed
                .objects
                .iter()
                .map(|old| shared_ends(&old.bytes, &object.bytes));
            let best = shares
                .enumerate()
                .max_by_key(|(_, [before, after])| before + after);
            if let Some((index, [before, after])) = best
                && before + after >= LEAST_SHARED
            {
                let numbers = [index, before, after].map(|it| (it as u32).to_be_bytes());
                let own = &object.bytes[before..object.bytes.len() - after];
                *object = SymbolicObject {
                    name: [PREFIX, &object.name].concat(),
                    bytes: [numbers.as_flattened(), own].concat(),
                };
            }
        }
        self
    }

    pub fn is_patch(&self) -> bool {
        self.objects.iter().any(|it| it.name.starts_with(PREFIX))
    }

    /// Undoes [`Self::into_patch_on`].
    pub fn applied_to(mut self, seed: &Self) -> Result<Self, KTestError> {
        for object in &mut self.objects {
            if let Some(name) = object.name.strip_prefix(PREFIX) {
                *object = SymbolicObject {
                    name: name.into(),
                    bytes: whole(&object.bytes, seed).ok_or(KTestError::OtherSeed)?,
                };
            }
        }
        Ok(self)
    }
}

fn whole(patch: &[u8], seed: &KTest) -> Option<Vec<u8>> {
    let (numbers, own) = patch.split_first_chunk::<12>()?;
    let (numbers, _) = numbers.as_chunks();
    let [index, before, after] = std::array::from_fn(|it| u32::from_be_bytes(numbers[it]) as usize);
    let old = &seed.objects.get(index)?.bytes;
    Some(
        [
            old.get(..before)?,
            own,
            &old[old.len().checked_sub(after)?..],
        ]
        .concat(),
    )
}

/// How many bytes are the same at the start, and how many of the rest at the end.
fn shared_ends(one: &[u8], other: &[u8]) -> [usize; 2] {
    let is_same = |(one, other): &(&u8, &u8)| one == other;
    let before = one.iter().zip(other).take_while(is_same).count();
    let [one, other] = [one, other].map(|bytes| bytes[before..].iter().rev());
    [before, one.zip(other).take_while(is_same).count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test_with(objects: &[(&str, &[u8])]) -> KTest {
        let object = |&(name, bytes): &(&str, &[u8])| SymbolicObject {
            name: name.into(),
            bytes: bytes.into(),
        };
        KTest {
            arguments: Vec::new(),
            objects: objects.iter().map(object).collect(),
        }
    }

    #[test]
    fn a_few_changed_bytes_of_a_large_object_take_few_bytes_whatever_it_is_now_called() {
        let large: Vec<u8> = (0..100_000_u32).map(|it| (it % 251) as u8).collect();
        let seed = test_with(&[("small", b"abc"), ("notes", &large)]);
        for at in [0, 50_000, 99_999] {
            let changed = [&large[..at], b"new", &large[at + 1..]].concat();
            let test = test_with(&[("A", &changed), ("stdin", b"abc"), ("B", &large)]);

            let patch = test.clone().into_patch_on(&seed);

            assert!(patch.is_patch() && patch.to_bytes().len() < 200);
            assert!(patch.clone().applied_to(&test_with(&[])).is_err());
            assert_eq!(patch.applied_to(&seed).unwrap(), test);
        }
    }

    #[test]
    fn a_test_that_shares_little_stays_as_it_is() {
        let test = test_with(&[("A", &[1; 9000]), ("B", b"abc")]);
        let seed = test_with(&[("A", &[2; 9000]), ("B", b"abc")]);
        assert_eq!(test.clone().into_patch_on(&seed), test);
    }
}
