use std::fs;

use hiplint_core::FileChange;
use hiplint_workspace::{Transaction, unified_diff};

use crate::{Folder, replacing};

const OLD: &str = "int a = 32;\n";
const NEW: &str = "int a = 64;\n";

fn widening() -> FileChange {
    replacing(OLD.as_bytes(), "32", "64")
}

#[test]
fn a_late_failure_restores_every_file() {
    let folder = Folder::with(&[("a.cu", OLD), ("z.cu", OLD)]);
    let mut transaction = Transaction::default();
    transaction.change(&folder.path("a.cu"), &widening()).unwrap();
    transaction.create(&folder.path("b/c/new.h"), b"new".to_vec()).unwrap();
    transaction.change(&folder.path("z.cu"), &widening()).unwrap();
    folder.write("z.cu", "typed meanwhile");
    assert!(transaction.commit().unwrap_err().message.contains("changed since"));
    assert_eq!([folder.read("a.cu"), folder.read("z.cu")], [OLD, "typed meanwhile"]);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_stale_or_read_only_file_is_refused() {
    let folder = Folder::with(&[("stale.cu", "int b;"), ("locked.cu", OLD)]);
    let mut permissions = fs::metadata(folder.path("locked.cu")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("locked.cu"), permissions).unwrap();
    let refusal =
        |name| Transaction::default().change(&folder.path(name), &widening()).unwrap_err();
    assert!(refusal("stale.cu").message.contains("changed since"));
    assert!(refusal("locked.cu").message.contains("read-only"));
}

#[test]
fn a_created_file_never_replaces_another() {
    let folder = Folder::with(&[("early.h", "mine")]);
    let mut transaction = Transaction::default();
    assert!(transaction.create(&folder.path("early.h"), Vec::new()).is_err());
    transaction.create(&folder.path("late.h"), Vec::new()).unwrap();
    folder.write("late.h", "mine");
    assert!(transaction.commit().is_err());
    assert_eq!([folder.read("early.h"), folder.read("late.h")], ["mine", "mine"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real/a.cu", OLD)]);
    fs::set_permissions(folder.path("real/a.cu"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real/a.cu", folder.path("link.cu")).unwrap();
    let mut transaction = Transaction::default();
    transaction.change(&folder.path("link.cu"), &widening()).unwrap();
    transaction.change(&folder.path("real/a.cu"), &widening()).unwrap();
    let other = replacing(OLD.as_bytes(), "32", "16");
    assert!(transaction.change(&folder.path("link.cu"), &other).is_err());
    transaction.commit().unwrap();
    assert!(folder.path("link.cu").is_symlink());
    assert_eq!(folder.read("real/a.cu"), NEW);
    assert_eq!(fs::metadata(folder.path("real/a.cu")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn diffs_show_changed_and_created_files() {
    let changed = "--- a/a.cu\n+++ b/a.cu\n@@ -1 +1 @@\n-int a = 32;\n+int a = 64;\n";
    let diff = |name: &str, change: FileChange| {
        String::from_utf8(unified_diff(name, name.as_ref(), &change).unwrap()).unwrap()
    };
    assert_eq!(diff("a.cu", widening()), changed);
    let created = diff("a b.h", FileChange { before: None, ..widening() });
    assert_eq!(created, "--- /dev/null\n+++ b/a b.h\t\n@@ -0,0 +1 @@\n+int a = 64;\n");
}

/// The source would come first by name, and a file that was replaced and restored is a new one.
#[cfg(unix)]
#[test]
fn new_files_come_before_changed_ones() {
    use std::os::unix::fs::MetadataExt;
    let folder = Folder::with(&[("a.cu", OLD)]);
    let source = fs::File::open(folder.path("a.cu")).unwrap();
    let mut transaction = Transaction::default();
    transaction.change(&folder.path("a.cu"), &widening()).unwrap();
    transaction.create(&folder.path("z.h"), Vec::new()).unwrap();
    folder.write("z.h", "mine");
    assert!(transaction.commit().is_err());
    assert_eq!(source.metadata().unwrap().nlink(), 1);
}
