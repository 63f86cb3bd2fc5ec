//! The symbolic links in a copy of the source, through which a build must not reach the user's files.

use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::{fs, iter};

use itertools::Itertools;
use walkdir::WalkDir;

use super::error::{LinkFault, MOST_LINKED_MIB, Result, UnfitInput, disk};
use super::folder::BuildFolder;

/// What even an empty file or a folder counts as, so that the limit bounds their number too.
const LEAST_BYTES: u64 = 4096;

/// Makes every link in `copy` stay within it. What one names outside `origin` is copied in its place.
pub(super) fn confine_links(origin: &Path, copy: &Path, folder: &BuildFolder) -> Result {
    let mut copies = vec![(origin.to_owned(), copy.to_owned())];
    let mut links = links_in(origin, copy)?;
    let mut room = MOST_LINKED_MIB << 20;
    while let Some((original, link)) = links.pop() {
        let target = destination(&original);
        if target.as_deref() == Some(Path::new("/dev/null")) {
            continue;
        }
        fs::remove_file(&link).map_err(disk(&link))?;
        let Some(target) = target else { continue };
        let mut known = copies.iter();
        let copied = known.find_map(|(from, to)| Some(to.join(target.strip_prefix(from).ok()?)));
        if let Some(copied) = copied {
            symlink(way_from(&link, &copied), &link).map_err(disk(&link))?;
        } else if target.exists() {
            room = room_after(&target, [origin, copy], room).map_err(|fault| UnfitInput::Link {
                link: original,
                target: target.clone(),
                fault,
            })?;
            folder.copy(std::slice::from_ref(&target), &link)?;
            links.extend(links_in(&target, &link)?);
            copies.push((target, link));
        }
    }
    Ok(())
}

/// Each link under `copy`, after the one under `origin` that it was copied from.
fn links_in(origin: &Path, copy: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let entries = WalkDir::new(copy).sort_by_file_name().into_iter();
    entries
        .filter_ok(|entry| entry.path_is_symlink())
        .filter_map_ok(|entry| {
            let original = origin.join(entry.path().strip_prefix(copy).ok()?);
            Some((original, entry.into_path()))
        })
        .map(|link| link.map_err(|error| disk(copy)(error.into())))
        .collect()
}

/// Where a link leads, even if a build has yet to make that. `None` if it cannot be told.
fn destination(link: &Path) -> Option<PathBuf> {
    let named = link.parent()?.join(link.read_link().ok()?);
    let mut above = named.ancestors();
    let (known, real) = above.find_map(|it| Some((it, it.canonicalize().ok()?)))?;
    let mut rest = named.strip_prefix(known).ok()?.components();
    rest.try_fold(real, |path, part| {
        (part != Component::ParentDir).then(|| path.join(part))
    })
}

/// A relative path, which still holds when the tree is copied again.
fn way_from(link: &Path, target: &Path) -> PathBuf {
    let folder = link.with_file_name("");
    let shared = iter::zip(&folder, target)
        .take_while(|(a, b)| a == b)
        .count();
    let up = folder.iter().skip(shared).map(|_| Component::ParentDir);
    let down = target.components().skip(shared);
    iter::once(Component::CurDir)
        .chain(up)
        .chain(down)
        .collect()
}

/// The bytes that are left of `room` once `target` is copied, which may hold none of `trees`.
fn room_after(target: &Path, trees: [&Path; 2], room: u64) -> std::result::Result<u64, LinkFault> {
    if trees.iter().any(|tree| tree.starts_with(target)) {
        return Err(LinkFault::HoldsSource);
    }
    if !target.is_file() && !target.is_dir() {
        return Err(LinkFault::Special);
    }
    let entries = WalkDir::new(target).into_iter().flatten();
    let mut sizes = entries
        .flat_map(|entry| entry.metadata())
        .map(|it| it.len());
    let left = sizes.try_fold(room, |room, size| room.checked_sub(size.max(LEAST_BYTES)));
    left.ok_or(LinkFault::TooLarge)
}
