//! Where a generated header goes, and how other files name it.

use crate::File;

/// The deepest folder that holds all of the files. It ends in `/`, unless it is the root.
pub(super) fn common_folder<'p>(mut files: impl Iterator<Item = File<'p>>) -> String {
    let mut common = files.next().map_or(Vec::new(), |file| folders(file.path()));
    for file in files {
        common.truncate(shared_len(&common, &folders(file.path())));
    }
    common.iter().flat_map(|folder| [folder, "/"]).collect()
}

fn folders(path: &str) -> Vec<&str> {
    path.rsplit_once('/').map_or(Vec::new(), |(folder, _)| folder.split('/').collect())
}

fn shared_len(a: &[&str], b: &[&str]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
