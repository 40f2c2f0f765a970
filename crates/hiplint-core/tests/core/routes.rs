//! The routes that small projects get, and what follows from them.

use hiplint_core::Route::{self, Cuda, Dual, Hip, Hipify, NvidiaOnly, Torch};
use hiplint_core::{PathPattern, Settings, rules};
use hiplint_mappings::Version;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{project, project_with};

const CUDA: &str = "#include <cuda_runtime.h>\n";
const HIP: &str = "#include <hip/hip_runtime.h>\n";
const SWITCH: &str =
    "#ifdef FOR_RADEON\n#include <hip/hip_runtime.h>\n#else\n#include <cuda_runtime.h>\n#endif\n";
const USES_SWITCH: &str = "#include \"gpu.h\"\n";

#[track_caller]
pub fn assert_routes(builds: &[(&str, &str)], sources: &[(&str, &str, Route)]) {
    let texts = sources.iter().map(|&(path, text, _)| (path, text));
    let project = project(&builds.iter().copied().chain(texts).collect::<Vec<_>>());
    for &(path, _, expected) in sources {
        let (route, reason) = project.route(path).expect("a listed file");
        assert_eq!(route, expected, "{path}: {reason}");
    }
}

/// The lines of the findings about names in `path`.
pub fn reported(files: &[(&str, &str)], path: &str) -> Vec<usize> {
    let rules =
        ["untranslated-symbol", "unsupported-api"].map(|name| rules::find(name).expect("a rule"));
    let project = project_with(
        Settings { rules: Some(rules.map(|rule| rule.name).into()), ..Settings::default() },
        files,
    );
    let text = project.text(path).expect("a listed file");
    let findings = hiplint_core::check(&project, &[path.into()], None).findings;
    findings.iter().map(|f| text[..f.location.span.start as usize].split('\n').count()).collect()
}

#[test]
fn includes_decide_without_a_build() {
    assert_routes(
        &[],
        &[
            ("a.hip", "", Hip),
            ("b.cu", CUDA, Cuda),
            ("c.cpp", HIP, Hip),
            ("gpu.h", SWITCH, Dual),
            ("d.cu", USES_SWITCH, Dual),
            ("e.cu", "#include <cuda.h>\n#include \"gpu.h\"", Cuda),
            ("f.cu", "#include <torch/extension.h>", Torch),
            ("g.cu", "#include <c10/cuda/CUDAGuard.h>\n#include \"gpu.h\"", Torch),
            ("h.cu", "#ifdef FOR_RADEON\n#define cudaFree hipFree\n#endif", Dual),
            ("third_party/math/config.h", SWITCH, Dual),
            ("i.cu", "#include <math/config.h>", Cuda),
        ],
    );
}

#[test]
fn a_header_goes_the_way_of_its_includers() {
    let build = "project(p CXX HIP)\nif(WITH_CUDA)\n add_library(n tensor.cu)\nendif()";
    let main =
        "#include \"own.h\"\n#include \"shared.h\"\n#ifdef __NVCC__\n#include \"ptx.h\"\n#endif";
    assert_routes(
        &[("CMakeLists.txt", build)],
        &[
            ("main.hip", main, Hip),
            ("tensor.cu", "#include \"shared.h\"\n#include \"ptx.h\"", NvidiaOnly),
            ("own.h", "", Hip),
            ("shared.h", "", Dual),
            ("ptx.h", "", NvidiaOnly),
        ],
    );
}

#[test]
fn shared_code_finds_the_headers_of_the_hip_backend() {
    let main = "#include <hip/hip_runtime.h>\n#include <reduce.h>\n\
                #include <tensor.h>\n#include <cuda/shared.h>";
    assert_routes(
        &[],
        &[
            ("src/main.cpp", main, Hip),
            ("targets/cuda/reduce.h", "", NvidiaOnly),
            ("targets/cuda/launch.h", "", NvidiaOnly),
            ("targets/cuda/tensor.h", "", NvidiaOnly),
            ("targets/cuda/shared.h", "", Hip),
            ("targets/hip/reduce.h", "", Hip),
            ("targets/hip/launch.h", HIP, Hip),
        ],
    );
}

#[test]
fn a_macro_named_for_cuda_is_off_where_a_branch_for_amd_follows_it() {
    let source = "#if ACME_CUDA\nauto a = cudaFree;\n#elif APP_USE_ROCM\n\
                  #include <hip/hip_runtime.h>\n#endif\nauto b = cudaFree;";
    assert_eq!(reported(&[("a.cu", source)], "a.cu"), [6]);
}

#[test]
fn a_makefile_for_hip_may_list_fewer_sources_than_the_one_for_cuda() {
    assert_routes(
        &[
            ("Makefile", "CC = nvcc\nSOURCES = $(wildcard core/*.cu) $(wildcard train/*.cu)"),
            ("Makefile.hip", "CC = hipcc\nSOURCES = $(wildcard core/*.cu)"),
        ],
        &[
            ("gpu.h", SWITCH, Dual),
            ("core/a.cu", USES_SWITCH, Dual),
            ("train/b.cu", USES_SWITCH, NvidiaOnly),
        ],
    );
}

#[test]
fn cmake_gives_sources_to_one_vendor_or_both() {
    let build = r#"
        set(COMMON src/common.cu src/quant.cu)
        file(GLOB FAST "${CMAKE_CURRENT_SOURCE_DIR}/fast/*.cu")
        function(add_probe) # src/comment.cu
          add_executable(probe probe.cu)
        endfunction()
        if(BACKEND STREQUAL "CUDA")
          if(USE_HIP)
            message(FATAL_ERROR "Choose one")
          endif()
          list(APPEND COMMON ${FAST})
          set_source_files_properties(src/flags.cu PROPERTIES COMPILE_OPTIONS -G)
          add_subdirectory(tools)
          add_probe()
        elseif(USE_HIP)
          enable_language(HIP)
          list(REMOVE_ITEM COMMON src/quant.cu)
          set_source_files_properties(${COMMON} PROPERTIES LANGUAGE HIP)
        endif()
        add_library(app ${COMMON})
        add_executable(demo demo.cu)"#;
    assert_routes(
        &[("CMakeLists.txt", build), ("tools/CMakeLists.txt", "add_tool(trace)")],
        &[
            ("src/common.cu", CUDA, Dual),
            ("src/quant.cu", CUDA, NvidiaOnly),
            ("src/flags.cu", CUDA, Cuda),
            ("fast/mma.cu", CUDA, NvidiaOnly),
            ("tools/trace.cu", CUDA, NvidiaOnly),
            ("probe.cu", CUDA, NvidiaOnly),
            ("demo.cu", CUDA, Cuda),
        ],
    );
}

#[test]
fn nothing_is_nvidia_only_without_a_hip_build_or_where_cuda_means_any_gpu() {
    let plain = "if(USE_CUDA)\n add_library(k k.cu)\nendif()";
    assert_routes(&[("CMakeLists.txt", plain)], &[("k.cu", CUDA, Cuda)]);
    let implied = format!("if(USE_ROCM)\n find_package(hip)\n set(USE_CUDA ON)\nendif()\n{plain}");
    let nested = "if(USE_CUDA)\n if(USE_HIP)\n enable_language(HIP)\n endif()\n add_library(k k.cu)\nendif()";
    for build in [&implied, nested] {
        assert_routes(
            &[("CMakeLists.txt", build), ("gpu.h", SWITCH)],
            &[("k.cu", USES_SWITCH, Dual)],
        );
    }
}

#[test]
fn weak_evidence_does_not_send_cuda_to_hip() {
    let build = "include(Checks)\nfind_package(hip)\nif(NOT USE_ROCM)\n if(ROCM_FOUND)\n set(USE_ROCM ON)\n endif()\nendif()\n\
                 if(USE_CUDA)\n add_subdirectory(green)\nendif()\n\
                 if(WITH_EXTRAS)\n set_source_files_properties(extra.cu PROPERTIES LANGUAGE ${GPU})\nif(USE_HIP)\n add_library(more more.cu)\nendif()\nendif()";
    let module =
        "file(GLOB_RECURSE ALL *.cu)\nset_source_files_properties(${ALL} PROPERTIES LANGUAGE HIP)";
    assert_routes(
        &[("CMakeLists.txt", build), ("cmake/Checks.cmake", module), ("green/CMakeLists.txt", "")],
        &[("green/a.cu", CUDA, NvidiaOnly), ("extra.cu", CUDA, Cuda), ("more.cu", CUDA, Cuda)],
    );
}

#[test]
fn a_folder_for_hip_may_build_the_one_for_cuda() {
    let hip = "find_package(hip)\nfile(GLOB S ../cuda/*.cu)\nadd_library(h ${S})";
    let cuda = "if(CUDAToolkit_FOUND)\n add_library(c a.cu more/b.cu)\nendif()";
    assert_routes(
        &[("hip/CMakeLists.txt", hip), ("cuda/CMakeLists.txt", cuda)],
        &[("cuda/a.cu", CUDA, Dual), ("cuda/more/b.cu", CUDA, NvidiaOnly)],
    );
}

#[test]
fn a_hip_twin_stands_in_for_a_source() {
    assert_routes(
        &[("gpu.h", SWITCH), ("hip/other.cpp", HIP), ("timer_hip.cpp", HIP)],
        &[("cuda/copy.cu", USES_SWITCH, NvidiaOnly), ("timer_cuda.cpp", USES_SWITCH, NvidiaOnly)],
    );
}

#[test]
fn makefiles_show_which_compiler_gets_a_source() {
    let either =
        "ifeq ($(GPU),amd)\nNVCC = hipcc\nelse\nEXTRA = ptx.cu\nendif\napp: main.cu\n\t$(NVCC) $^";
    assert_routes(
        &[("Makefile", either)],
        &[("main.cu", CUDA, Dual), ("ptx.cu", CUDA, NvidiaOnly)],
    );
    let apart = "HIPCC ?= hipcc\ngreen: a.cu\n\tnvcc $^\nred: b.cpp \\\n  c.cu\n\t$(HIPCC) $^";
    assert_routes(&[("Makefile", apart)], &[("a.cu", CUDA, NvidiaOnly), ("c.cu", CUDA, Dual)]);
    let translated = "%.hip: %.cu\n\thipify-perl $< > $@";
    assert_routes(
        &[("lib/Makefile", translated)],
        &[("lib/a.cu", HIP, Hipify), ("b.cu", CUDA, Cuda)],
    );
}

#[test]
fn an_extension_can_keep_sources_from_rocm() {
    let setup = r#"
from torch.utils.cpp_extension import CUDAExtension
"""Builds with hipify-perl."""
folder = os.path.join("src", "cutlass")
fast = glob(os.path.join(folder, "**/*.cu"))
sources = ["src/ops.cu", "src/async.cu"]
if torch.version.hip is None:
    sources += fast
elif IS_WINDOWS:
    pass
if WITH_CUDA:
    sources.append("src/gpu.cu")
if is_rocm():
    sources.remove("src/async.cu")
setup(ext_modules=[CUDAExtension("ops", sources)])"#;
    assert_routes(
        &[("setup.py", setup)],
        &[
            ("src/ops.cu", HIP, Torch),
            ("src/gpu.cu", CUDA, Torch),
            ("src/async.cu", CUDA, NvidiaOnly),
            ("src/cutlass/sm90/gemm.cu", CUDA, NvidiaOnly),
        ],
    );
}

#[test]
fn an_extension_does_not_govern_what_another_build_lists() {
    assert_routes(
        &[
            ("setup.py", "CUDAExtension('ops', ['ops.cu'])"),
            ("bench/CMakeLists.txt", "add_executable(bench bench.cu)"),
        ],
        &[("ops.cu", CUDA, Torch), ("bench/bench.cu", CUDA, Cuda)],
    );
}

#[test]
fn cmake_may_run_pytorchs_translator() {
    let module = "find_package(Torch)\nhipify(CUDA_SOURCE_DIR .)";
    assert_routes(
        &[("gpu/CMakeLists.txt", "include(../cmake/Setup.cmake)"), ("cmake/Setup.cmake", module)],
        &[("gpu/ops.cu", CUDA, Torch), ("cpu/ops.cpp", "", Cuda)],
    );
}

#[test]
fn settings_overrule_detection() {
    let routes = vec![(PathPattern::new("old").unwrap(), NvidiaOnly)];
    let project = project_with(Settings { routes, ..Settings::default() }, &[("old/a.hip", "")]);
    assert_eq!(project.route("old/a.hip").unwrap().0, NvidiaOnly);
}

#[test]
fn a_generated_copy_is_hip_and_names_its_original() {
    let copy = "// !!! This is a file automatically generated by hipify!!!\ncudaEvent_t start;";
    let project = project(&[("setup.py", "CUDAExtension()"), ("a.cuh", ""), ("a_hip.cuh", copy)]);
    assert_eq!(project.route("a_hip.cuh").unwrap().0, Hip);
    let findings = hiplint_core::check(&project, &["a_hip.cuh".into()], None).findings;
    assert_eq!(&*findings[0].related[0].location.path, "a.cuh");
}

#[test]
fn the_outermost_requirements_name_the_oldest_pytorch() {
    let files = [("requirements.txt", "torch>=2.9"), ("docs/requirements.txt", "torch>=1.0")];
    assert_eq!(project(&files).torch(), Version::new(2, 9));
    assert_eq!(project(&[("setup.py", "'torch'")]).torch(), Version::new(2, 7));
}

#[test]
fn macros_that_one_vendors_build_defines_are_switches() {
    let build = "if(USE_HIP)\n enable_language(HIP)\n add_compile_definitions(RED)\nelse()\n\
                 if(FAST)\n add_definitions(-DTENSOR_CORES)\n endif()\nendif()";
    let source = "#ifndef RED\ncudaEvent_t a;\n#endif\n#ifdef TENSOR_CORES\ncudaEvent_t b;\n#endif\n\
                  #ifdef OTHER\ncudaEvent_t c;\n#endif";
    assert_eq!(reported(&[("CMakeLists.txt", build), ("a.hip", source)], "a.hip"), [8]);
}

#[test]
fn a_macro_that_picks_the_header_for_hip_is_a_switch() {
    let source = "#ifdef FAST_BLAS\n#include \"red.h\"\n#endif\n#ifndef FAST_BLAS\ncudaEvent_t a;\n#endif\ncudaEvent_t b;";
    assert_eq!(reported(&[("red.h", HIP), ("a.cu", source)], "a.cu"), [7]);
}

#[test]
fn aliases_may_come_from_the_build() {
    let aliases = "#include <hip/hip_runtime.h>\n#define cudaEvent_t hipEvent_t";
    let source = "#include <cuda_runtime.h>\ncudaEvent_t a;\ncudaStream_t b;";
    let stand_in = [("amd/cuda_runtime.h", aliases), ("a.cu", source)];
    assert_eq!(reported(&stand_in, "a.cu"), [3]);
    let build = "CXX = hipcc -include amd/names.h -DcudaStream_t=hipStream_t\nall: a.cu";
    let forced = [("Makefile", build), ("amd/names.h", aliases), ("a.cu", source)];
    assert_eq!(reported(&forced, "a.cu"), [1]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn any_build_file_can_be_read(words in prop::collection::vec(prop::sample::select(&[
        "if", "else", "elif", "endif", "ifeq", "function", "set", "include", "(", ")", "[", "]", "[[",
        "\"", "'", "'''", "f\"", "\\", "#", "\n", "\t", " ", ",", ":", "=", "/", "+", "${", "$(", "}", "é",
        "a.cu", "*", "..", "USE_HIP", "NOT", "os.path.join", "include_dirs", "-D", "torch", ">=",
        "AS_IF(", "AC_DEFUN(", "then", "fi", "@", "%", "$<", "define", "endef", "$(call ", "$(eval ", "foreach", "?",
    ][..]), 0..60)) {
        let text = words.concat();
        for name in ["CMakeLists.txt", "Makefile", "setup.py", "cuda_to_hip_mappings.py", "BUILD", "meson.build", "configure.ac"] {
            let project = project(&[(name, &text), ("a.cu", "cudaEvent_t start;")]);
            let checked = hiplint_core::check(&project, project.paths(), Some(hiplint_core::FixLevel::Manual));
            prop_assert_eq!(checked.panics, []);
            prop_assert!(project.torch().major < 3);
        }
    }
}

#[test]
fn a_source_whose_generated_copy_is_built_goes_to_amd() {
    let setup = "from torch.utils.cpp_extension import CUDAExtension\n\
                 if torch.version.hip:\n    CUDAExtension('a', ['src/hip/norm_hip.hip'])\n\
                 else:\n    CUDAExtension('a', ['src/norm_cuda.cu', 'src/fast.cu'])\n";
    let sources = [("src/norm_cuda.cu", CUDA, Torch), ("src/fast.cu", CUDA, NvidiaOnly)];
    assert_routes(&[("setup.py", setup)], &sources);
}
