//! A file's next contents, written in full beside it and ready to be renamed over it.

use std::fs::{self, Metadata, OpenOptions, Permissions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, TempPath};

/// Has `permissions`, or else those of `file`. A draft is deleted when it is dropped.
pub(crate) fn draft(
    file: &Path,
    bytes: &[u8],
    permissions: Option<&Permissions>,
) -> io::Result<TempPath> {
    // Opened the plain way, a new file gets the permissions that the user's umask gives.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut builder = Builder::new();
    builder.prefix(".hiplint-").suffix(".tmp");
    let (mut handle, path) = builder.make_in(file.parent().unwrap_or(file), create)?.into_parts();
    if let Ok(metadata) = fs::metadata(file) {
        keep_owner(&handle, &metadata);
        handle.set_permissions(metadata.permissions())?;
    }
    if let Some(permissions) = permissions {
        handle.set_permissions(permissions.clone())?;
    }
    handle.write_all(bytes)?;
    handle.sync_all()?;
    Ok(path)
}

/// Only root may give a file away, and that is who needs to: in a container, on a user's files.
#[cfg(unix)]
fn keep_owner(draft: &fs::File, original: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(draft, Some(original.uid()), None);
    let _ = fchown(draft, None, Some(original.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &Metadata) {}
