//! New entries for a vendored copy of PyTorch's translator map.

use hiplint_project::build::name_map::Entry;

use crate::{Edit, File, Location, Span, edits};

/// Makes this vendored map turn `cuda` into `hip`. A new entry copies the form of the one
/// whose name is most like it, and goes in front of that one.
pub(super) fn map_edit(file: File<'_>, cuda: &str, hip: &str) -> Option<Edit> {
    let edit = |span, text| Edit { location: Location { path: file.path().clone(), span }, text };
    if let Some((_, span)) = file.mapped(cuda) {
        return Some(edit(span, hip.to_owned()));
    }
    let likeness = |(name, entry): &(&String, &Entry)| {
        let shared = name.bytes().zip(cuda.bytes()).take_while(|(a, b)| a == b).count();
        (name.ends_with(".h") == cuda.ends_with(".h"), shared, std::cmp::Reverse(entry.whole.start))
    };
    let (_, model) = file.map().iter().max_by_key(likeness)?;
    let text = file.text();
    let line = edits::line_start(text, model.whole.start as u32) as usize;
    let indentation = &text[line..model.whole.start];
    let parts = [
        &text[model.whole.start..model.cuda.start],
        cuda,
        &text[model.cuda.end..model.hip.start],
        hip,
        &text[model.hip.end..model.whole.end],
    ];
    Some(match indentation.trim().is_empty() {
        true => edit(Span::at(line as u32), format!("{indentation}{},\n", parts.concat())),
        false => edit(Span::at(model.whole.start as u32), format!("{}, ", parts.concat())),
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use hiplint_project::MAP_NAME;

    use super::*;
    use crate::{FixLevel, MemorySources, Project, Rewrite, fix};

    #[test]
    fn a_new_entry_is_read_back_whatever_the_line_ends() {
        for end in ["\n", "\r\n", "\r"] {
            let map = format!("[{end}  ('a', # x\r 'b', y # z\n),{end}]{end}");
            let sources = Arc::new(MemorySources::from_iter([(MAP_NAME, map)]));
            let project = Project::new(sources, Arc::default());
            let edit = map_edit(project.file(MAP_NAME).unwrap(), "cudaFree", "hipFree");
            let mut rewrite = Rewrite::new(&project);
            rewrite.apply(fix::make_fix(&project, "", FixLevel::Safe, edit).as_slice());
            let mapped = rewrite.project().file(MAP_NAME).unwrap().mapped("cudaFree");
            assert_eq!(mapped.map(|(hip, _)| hip), Some("hipFree"), "{end:?}");
        }
    }
}
