//! The actions that port a file, some of which create a header.

use serde_json::{Value, json};

use crate::WARP;
use crate::editor::{Editor, full_edits};
use crate::text::after;

const BOTH: &str = "Make this file build for both vendors";
const TO_HIP: &str = "Port this file to HIP";
const KEEP_32: &str = "Keep 32-lane warps";
const FREE: &str = "#include <cuda_runtime.h>\nvoid release(void* p) { cudaFree(p); }\n";
const RESET: &str = "#include <cuda_runtime.h>\nvoid stop() { cudaDeviceReset(); }\n";

fn ports(editor: &mut Editor, name: &str) -> Vec<Value> {
    editor.open(name);
    editor.actions(name, 0, Some("source.hiplint.port"))
}

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

/// The names of the files that an action creates.
fn created(action: &Value) -> Vec<&str> {
    let changes = action["edit"]["documentChanges"].as_array().unwrap().iter();
    let uris = changes.filter(|change| change["kind"] == "create").map(|change| &change["uri"]);
    uris.map(|uri| uri.as_str().unwrap().rsplit_once("/work/").unwrap().1).collect()
}

#[test]
fn a_cuda_file_can_be_ported_either_way() {
    let mut editor = Editor::start(&[("src/a.cu", FREE)], full_edits());
    let actions = ports(&mut editor, "src/a.cu");
    assert_eq!(titles(&actions), [BOTH, TO_HIP]);
    assert_eq!([&actions[0]["isPreferred"], &actions[1]["isPreferred"]], [true, false]);
    assert_eq!(created(&actions[0]), ["src/hip_compat.h"]);
    assert!(after(&actions[0], "hip_compat.h", "").contains("#define cudaFree hipFree"));
    assert_eq!(
        after(&actions[0], "a.cu", FREE),
        FREE.replace("<cuda_runtime.h>", "\"hip_compat.h\"")
    );
    assert!(after(&actions[1], "a.cu", FREE).contains("{ hipFree(p); }"));
    assert_eq!(actions[1]["data"]["remaining"], 0);
}

#[test]
fn a_second_file_shares_the_first_ones_header() {
    for (in_folder, second) in [(true, "lib/b.cu"), (false, "b.cu")] {
        let mut editor = Editor::launch(&[("a.cu", FREE), (second, RESET)]);
        let root = in_folder.then(|| editor.uri(""));
        editor.initialize(json!({ "capabilities": full_edits(), "rootUri": root }));
        let header = after(&ports(&mut editor, "a.cu")[0], "hip_compat.h", "");
        // Some editors create the file empty, and leave its text unsaved.
        editor.write("hip_compat.h", if in_folder { "" } else { &header });
        editor.open_as("hip_compat.h", "cpp", &header);

        let both = &ports(&mut editor, second)[0];
        assert!(created(both).is_empty());
        let header = after(both, "hip_compat.h", &header);
        assert!(header.contains("hipFree") && header.contains("hipDeviceReset"), "{header}");
    }
}

#[test]
fn the_users_own_header_is_never_replaced() {
    for ignored in ["", "hip_compat.h"] {
        let files = [("a.cu", FREE), ("hip_compat.h", "// mine\n"), (".gitignore", ignored)];
        let mut editor = Editor::start(&files, full_edits());
        assert_eq!(created(&ports(&mut editor, "a.cu")[0]), ["hiplint_compat.h"]);
    }
}

#[test]
fn a_pytorch_extension_keeps_its_cuda_names_and_needs_no_header() {
    let setup =
        "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('x', ['a.cu'])\n";
    let source =
        format!("{FREE}__device__ int first(int v) {{ return __shfl_sync(0xffffffff, v, 0); }}\n");
    let mut editor = Editor::start(&[("a.cu", &source), ("setup.py", setup)], full_edits());
    let actions = ports(&mut editor, "a.cu");
    assert_eq!(titles(&actions), [BOTH]);
    assert!(!created(&actions[0]).contains(&"hip_compat.h"));
    assert!(after(&actions[0], "a.cu", &source).contains("cudaFree"));
}

#[test]
fn only_a_client_that_can_create_files_is_offered_one() {
    for (capabilities, can) in [(full_edits(), true), (json!({}), false)] {
        let mut editor = Editor::start(&[("a.cu", FREE), ("b.hip", WARP)], capabilities);
        assert_eq!(titles(&ports(&mut editor, "a.cu")).contains(&BOTH), can);
        editor.open("b.hip");
        assert_eq!(titles(&editor.actions("b.hip", 2, Some("quickfix"))).contains(&KEEP_32), can);
    }
}
