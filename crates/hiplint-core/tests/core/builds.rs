//! What each build system's reader makes of small builds.

use std::sync::Arc;

use hiplint_core::Route::{Cuda, Dual, Hip, Hipify, NvidiaOnly, Torch};
use hiplint_core::{Certainty, Database, Settings};

use crate::routes::{assert_routes, reported};
use crate::{project, project_with};

const CUDA: &str = "#include <cuda_runtime.h>\n";
const HIP: &str = "#include <hip/hip_runtime.h>\n";
const SWITCH: &str = "#ifdef __HIPCC__\n#include <hip/hip_runtime.h>\n#endif\n";

fn reason(files: &[(&str, &str)], path: &str) -> String {
    project(files).route(path).expect("a listed file").1
}

#[test]
fn cmake_follows_a_choice_of_backend_and_the_defaults_that_hang_on_it() {
    let build = r#"
        set(BACKEND "cpu" CACHE STRING "cpu, cuda or hip")
        string(TOUPPER ${BACKEND} LANGUAGE)
        if(LANGUAGE STREQUAL "CPU")
          return()
        elseif(LANGUAGE MATCHES "^(HIP|ROCM)$")
          option(EXTRAS "More solvers" OFF)
        elseif((LANGUAGE STREQUAL "CUDA") AND NOT (WIN32 OR APPLE))
          option(EXTRAS "More solvers" ON)
        endif()
        add_library(app core.cu)
        set_source_files_properties(core.cu PROPERTIES LANGUAGE ${LANGUAGE})
        if(EXTRAS)
          add_subdirectory(extras)
        endif()"#;
    assert_routes(
        &[("CMakeLists.txt", build), ("extras/CMakeLists.txt", "add_library(x x.cu)")],
        &[("core.cu", CUDA, Dual), ("extras/x.cu", HIP, NvidiaOnly)],
    );
}

#[test]
fn cmake_follows_functions_lists_and_generator_expressions() {
    let module = r#"
        function(gpu_library name)
          cmake_parse_arguments(ARG "" "" "SOURCES;CUDA_SOURCES" ${ARGN})
          set(all ${ARG_SOURCES})
          if(NOT USE_HIP)
            list(APPEND all ${ARG_CUDA_SOURCES})
          endif()
          set(${name}_SOURCES ${all} PARENT_SCOPE)
        endfunction()"#;
    let build = r#"
        list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
        include(Gpu)
        gpu_library(app SOURCES "a.cu;b.cu" CUDA_SOURCES c.cu)
        add_library(app ${app_SOURCES} $<$<BOOL:${USE_CUDA}>:d.cu e.cu> $<IF:$<BOOL:${USE_HIP}>,f.cu,g.cu>)"#;
    let routes = [Dual, Dual, NvidiaOnly, NvidiaOnly, NvidiaOnly, Dual, NvidiaOnly];
    let paths = ["a.cu", "b.cu", "c.cu", "d.cu", "e.cu", "f.cu", "g.cu"];
    let sources: Vec<_> =
        paths.into_iter().zip(routes).map(|(path, route)| (path, SWITCH, route)).collect();
    assert_routes(&[("CMakeLists.txt", build), ("cmake/Gpu.cmake", module)], &sources);
}

#[test]
fn a_template_defines_macros_as_flags_do() {
    let build = "if(USE_HIP)\n enable_language(HIP)\nelse()\n set(POOLS ON)\nendif()\nconfigure_file(c.h.in c.h)";
    let source = "#ifdef POOLS\ncudaEvent_t a;\n#endif\ncudaEvent_t b;";
    let files = [("CMakeLists.txt", build), ("c.h.in", "#cmakedefine POOLS 1"), ("a.hip", source)];
    assert_eq!(reported(&files, "a.hip"), [4]);
}

#[test]
fn the_reason_names_the_line_and_its_condition() {
    let build = "option(WITH_HIP \"\" OFF)\nif(WITH_CUDA)\n  list(APPEND S a.cu)\nendif()\nadd_library(a ${S})";
    assert_eq!(
        reason(&[("CMakeLists.txt", build), ("a.cu", CUDA)], "a.cu"),
        "CMakeLists.txt:3 compiles it under the condition at CMakeLists.txt:2, which does not hold for AMD"
    );
}

#[test]
fn a_build_that_refuses_amd_is_none_for_it() {
    let build = "if(USE_ROCM)\n message(FATAL_ERROR \"Not yet\")\nendif()\nif(USE_CUDA)\n add_library(k k.cu)\nendif()";
    assert_routes(&[("CMakeLists.txt", build)], &[("k.cu", CUDA, Cuda)]);
}

#[test]
fn make_gives_each_object_the_compiler_of_its_rule() {
    let build = "NVCC ?= $(CUDA_HOME)/bin/nvcc\nHIPCC ?= $(ROCM_HOME)/bin/hipcc\nVPATH = kernels\n\
                 green := $(wildcard green/*.c)\nobjects = $(sources:%.c=out/%.o)\nsources := main.c\n\
                 ifneq ($(CUDA_HOME),)\n  sources += $(green)\nendif\n\
                 ifdef ROCM_HOME\n  objects += out/red.o\nendif\n\
                 lib.a: $(objects)\n\tar rcs $@ $^\nout/%.o: %.c\n\t$(CC) -c $<\nout/%.o: %.cu\n\t$(HIPCC) -c $<\n\
                 format: $(green)\n\tclang-format -i $^\n";
    assert_routes(
        &[("Makefile", build)],
        &[
            ("green/a.c", CUDA, NvidiaOnly),
            ("kernels/red.cu", CUDA, Dual),
            ("main.c", SWITCH, Dual),
        ],
    );
}

#[test]
fn make_expands_templates() {
    let build = "define program\n$(1): $(1).cu\n\t$(2) $$< -o $$@\nendef\n\
                 $(eval $(call program,red,hipcc))\n$(eval $(call program,green,nvcc))\n";
    assert_routes(
        &[("Makefile", build)],
        &[("red.cu", CUDA, Dual), ("green.cu", CUDA, NvidiaOnly)],
    );
}

#[test]
fn meson_follows_dependencies_options_and_folders() {
    let build = "project('a', 'cpp') # It's a test\n\
                 cuda = dependency('cuda', required: false)\nhip = dependency('hip', required: false)\n\
                 files = ['a.cpp']\nif cuda.found() and not get_option('lean')\n  files += ['src' / 'b.cpp']\nendif\n\
                 foreach name : ['demo']\n  subdir(name)\nendforeach\nlibrary('a', files, hip.found() ? 'c.cpp' : [])\n";
    let demo = "if not cuda.found()\n  subdir_done()\nendif\nexecutable('demo', 'demo.cu')\n";
    let options = "option('lean', type: 'boolean', value: false)";
    assert_routes(
        &[("meson.build", build), ("demo/meson.build", demo), ("meson_options.txt", options)],
        &[
            ("a.cpp", SWITCH, Dual),
            ("src/b.cpp", CUDA, NvidiaOnly),
            ("c.cpp", "", Dual),
            ("demo/demo.cu", CUDA, NvidiaOnly),
        ],
    );
}

#[test]
fn autotools_carries_what_configure_finds_into_the_makefiles() {
    let macros = "AC_DEFUN([FIND_GREEN], [\n  AC_CHECK_LIB([cudart], [cudaFree], [green=yes], [green=no])\n\
                  AS_IF([test \"x$green\" = xyes], [AC_DEFINE([POOLS], [1], [Pools])])\n])";
    let configure = "AC_INIT([a], [1])\nFIND_GREEN dnl It's in m4\nAC_PATH_PROG([HIPCC], [hipcc])\n\
                     AM_CONDITIONAL([GREEN], [test $green = yes])\nAM_CONDITIONAL([RED], [test -n \"$HIPCC\"])\n";
    let top = "if GREEN\nSUBDIRS = link\nbin_PROGRAMS = probe\nendif GREEN\nprobe_SOURCES = probe.c\n\
               if RED\nlib_LIBRARIES = libred.a\nendif\nlibred_a_SOURCES = red.cu\n.cu.o:\n\t$(HIPCC) -c $<\n";
    let builds = [
        ("configure.ac", configure),
        ("m4/green.m4", macros),
        ("Makefile.am", top),
        ("link/Makefile.am", ""),
    ];
    assert_routes(
        &builds,
        &[("link/a.cu", CUDA, NvidiaOnly), ("probe.c", CUDA, NvidiaOnly), ("red.cu", "", Dual)],
    );
    let source = ("red.cu", "#ifdef POOLS\ncudaEvent_t a;\n#endif\ncudaEvent_t b;");
    assert_eq!(reported(&[&builds[..], &[source]].concat(), "red.cu"), [4]);
}

#[test]
fn bazel_targets_are_for_the_vendor_that_they_depend_on() {
    let build = r#"
load("//tools:gpu.bzl", "KERNELS")
cc_library(name = "runtime", deps = ["@local_config_cuda//cuda:headers"])
cc_library(name = "probe", srcs = ["probe.cc"], deps = [":runtime"])
cc_library(name = "tensor", srcs = ["tensor.cc"])
rocm_library(name = "red", srcs = KERNELS)
cc_binary(name = "app", srcs = glob(["app/*.cc"]), deps = select({
    "//tools:using_cuda": [":tensor"],
    "//conditions:default": [":red"],
}))"#;
    assert_routes(
        &[
            ("MODULE.bazel", ""),
            ("gpu/BUILD", build),
            ("tools/gpu.bzl", "KERNELS = [\"//shared:k.cu.cc\"]"),
        ],
        &[
            ("gpu/probe.cc", CUDA, NvidiaOnly),
            ("gpu/tensor.cc", CUDA, NvidiaOnly),
            ("shared/k.cu.cc", "", Dual),
            ("gpu/app/main.cc", SWITCH, Dual),
        ],
    );
}

#[test]
fn each_setup_py_answers_for_its_own_sources() {
    let import = "from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension\n";
    let top = format!(
        "{import}flags = [] if torch.version.hip else ['-arch=sm_80']\nCUDAExtension('a', ['a.cu'])"
    );
    let stops = format!(
        "{import}if CUDA_HOME is None:\n    raise SystemExit\nCUDAExtension('b', ['b.cu'])"
    );
    let flags = format!(
        "{import}CUDAExtension('c', ['c.cu'], extra_compile_args={{'nvcc': ['-gencode', 'x']}})"
    );
    let globs = format!(
        "{import}here = Path(__file__).parent\nCUDAExtension('d', [str(p) for p in here.rglob('*.cu')])"
    );
    let nested = [("b/setup.py", &*stops), ("c/setup.py", &*flags), ("d/setup.py", &*globs)];
    let sources = |b, c| {
        [
            ("b/b.cu", CUDA, b),
            ("c/c.cu", CUDA, c),
            ("d/src/d.cu", CUDA, Torch),
            ("e/e.cu", CUDA, Cuda),
        ]
    };
    assert_routes(
        &[&nested[..], &[("setup.py", &*top)]].concat(),
        &sources(NvidiaOnly, NvidiaOnly),
    );
    // With no build for AMD, they are all work ahead.
    assert_routes(&nested, &sources(Torch, Torch));
}

#[test]
fn an_extension_that_asks_for_nvcc_is_not_ported_yet() {
    let setup = "if torch.version.hip:\n    CUDAExtension('a', ['a.cu'])\n\
                 if '--b' in sys.argv:\n    assert CUDA_HOME\n    CUDAExtension('b', ['b.cu'])\n";
    let project = project(&[("setup.py", setup), ("a.cu", ""), ("b.cu", "")]);
    let verdict = project.file("b.cu").unwrap().verdict();
    assert_eq!((verdict.route, verdict.certainty), (Torch, Certainty::Inferred));
}

#[test]
fn a_script_that_the_build_calls_may_run_the_translator() {
    let build = "if(USE_ROCM)\n execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/convert.sh)\nendif()\nadd_library(a a.cu)";
    let files = [("CMakeLists.txt", build), ("tools/convert.sh", "hipify-perl -inplace *.cu")];
    assert_routes(&files, &[("a.cu", CUDA, Hipify)]);
}

#[test]
fn a_header_goes_the_way_of_the_source_that_loads_it() {
    let build =
        "project(a HIP)\nadd_library(a red.hip)\nif(WITH_CUDA)\n add_library(b green.c)\nendif()";
    assert_routes(
        &[("CMakeLists.txt", build)],
        &[
            ("green.c", "char* p = \"#include <jit/tally.h>\\n\";", NvidiaOnly),
            ("red.hip", "char* p = \"jit/sum.h\";", Hip),
            ("jit/tally.h", "#include \"inner.h\"", NvidiaOnly),
            ("jit/inner.h", "", NvidiaOnly),
            ("jit/sum.h", "", Cuda),
        ],
    );
}

#[test]
fn the_cuda_half_of_a_loader_is_off_without_cuda() {
    let build = "find_package(CUDAToolkit QUIET)\nif(CUDAToolkit_FOUND)\n add_definitions(-DGREEN)\nendif()";
    let half = "#ifdef GREEN\nCUtensorMap map;\n#endif\n";
    let loader = format!("{half}void* red = dlopen(\"libamdhip64.so\", 0);");
    assert_eq!(reported(&[("CMakeLists.txt", build), ("a.cpp", &loader)], "a.cpp"), [0; 0]);
    assert_eq!(reported(&[("CMakeLists.txt", build), ("a.cpp", half)], "a.cpp"), [2]);
}

#[test]
fn a_build_that_cannot_be_followed_leaves_its_files_unknown() {
    for (name, build) in [
        ("CMakeLists.txt", "find_package(hip)\nif(WITH_CUDA)\n add_library(a a.cu)"),
        ("meson.build", "dependency('hip')\nlibrary('a' 'a.cu')"),
        ("setup.py", "torch.version.hip\nif ("),
    ] {
        let reason = reason(&[(name, build), ("a.cu", CUDA)], "a.cu");
        assert!(
            reason.starts_with("inferred")
                && reason.contains(&format!("{name}:2 cannot be followed")),
            "{reason}"
        );
    }
}

#[test]
fn a_build_that_never_ends_is_cut_short() {
    let recursive = "find_package(hip)\nfunction(f)\n f()\n f()\n f()\nendfunction()\nf()\ninclude(CMakeLists.txt)\nadd_subdirectory(.)";
    let doubling = format!(
        "CC = hipcc\nA := a.cu\n{}B = $(B) $(B)\nall: $(A) $(B) all\n",
        "A := $(A) $(A)\n".repeat(64)
    );
    let growing = format!("A := aaaa\n{}", "A := $(subst a,$(A),$(A))\n".repeat(8));
    for build in [("CMakeLists.txt", recursive), ("Makefile", &doubling), ("Makefile", &growing)] {
        let project = project(&[build, ("a.cu", CUDA)]);
        assert_eq!(hiplint_core::check(&project, project.paths(), None).panics, []);
        assert_ne!(project.route("a.cu").unwrap().0, NvidiaOnly);
    }
}

#[test]
fn a_compilation_database_outranks_the_build_files() {
    let mut database = Database::default();
    for (path, command) in
        [("a.cu", "clang++ -x hip -DSLOW -c"), ("b.cu", "g++ -I/usr/local/cuda/include -c")]
    {
        database.add(Some(path.into()), &command.split(' ').map(String::from).collect::<Vec<_>>());
    }
    let build = "if(USE_HIP)\n add_library(b b.cu c.cu)\nelse()\n add_library(a a.cu)\nendif()";
    let source = "#ifdef SLOW\ncudaEvent_t a;\n#else\ncudaEvent_t b;\n#endif";
    let files = [("CMakeLists.txt", build), ("a.cu", source), ("b.cu", ""), ("c.cu", SWITCH)];
    let project =
        project_with(Settings { database: Arc::new(database), ..Settings::default() }, &files);
    let verdict = |path| project.file(path).map(|file| (file.route(), file.certainty())).unwrap();
    assert_eq!(verdict("a.cu").1, Certainty::Known);
    assert_eq!(verdict("b.cu").0, NvidiaOnly);
    assert_eq!(verdict("c.cu"), (Dual, Certainty::Inferred));
    let findings = hiplint_core::check(&project, &["a.cu".into()], None).findings;
    let starts: Vec<_> =
        findings.iter().map(|finding| finding.location.span.start as usize).collect();
    assert_eq!(starts, [source.find("cudaEvent_t a").unwrap()]);
}

#[test]
fn a_source_that_reaches_amd_by_the_shell_a_copy_or_an_include_is_not_left_out() {
    let for_cuda = "cuda: src/a.cu\n\tnvcc $<\n";
    for rules in [
        "hip:\n\tcd src && hipcc -c a.cu\n",
        "hip:\n\tfor f in src/*.cu; do hipcc -c $$f; done\n",
        "hip: out/a.hip\n\thipcc $<\nout/%.hip: src/%.cu\n\tcp $< $@\n",
        "hip: all.hip\n\thipcc $<\n",
    ] {
        let (build, wrapper) = (format!("{for_cuda}{rules}"), ("all.hip", "#include \"src/a.cu\""));
        assert_routes(&[("Makefile", &build), wrapper], &[("src/a.cu", SWITCH, Dual)]);
    }
}

#[test]
fn a_stray_sign_of_amd_is_no_build_for_it() {
    let for_cuda = (
        "CMakeLists.txt",
        "project(a CXX CUDA)\nadd_library(a a.cu)\nadd_subdirectory(third_party/lib)\ninclude(more.cmake)",
    );
    for other in [
        (
            "third_party/lib/CMakeLists.txt",
            "option(LIB_HIP \"\" OFF)\nif(LIB_HIP)\n find_package(hip)\nendif()",
        ),
        ("more.cmake", "find_package(rocm_smi QUIET)"),
        ("more.cmake", "add_custom_target(t COMMAND echo run hipify-perl)"),
        ("more.cmake", "add_custom_target(t COMMAND hipify-perl -examine a.cu)"),
        ("SConstruct", "# TODO: ROCm"),
        ("try_hipify.sh", "echo TODO"),
        ("sample/Makefile", "hello: hello.cpp\n\thipcc $<"),
    ] {
        let project = project(&[for_cuda, other, ("a.cu", CUDA), ("sample/hello.cpp", HIP)]);
        let verdict = project.file("a.cu").unwrap().verdict();
        assert_eq!((verdict.route, verdict.certainty), (Cuda, Certainty::Known), "{other:?}");
    }
}

#[test]
fn a_file_that_is_listed_and_not_compiled_is_not_known_to_reach_amd() {
    let property = "project(a HIP)\nadd_library(a a.hip b.cpp)\nset_source_files_properties(b.cpp PROPERTIES HEADER_FILE_ONLY ON)";
    for build in [("Makefile", "a: a.hip b.cpp\n\thipcc $< -o $@"), ("CMakeLists.txt", property)] {
        let project = project(&[build, ("a.hip", ""), ("b.cpp", SWITCH)]);
        assert_eq!(project.file("a.hip").unwrap().certainty(), Certainty::Known);
        assert_eq!(project.file("b.cpp").unwrap().certainty(), Certainty::Inferred);
    }
}

#[test]
fn a_toolkits_header_may_be_named_by_its_path_in_the_workspace() {
    let by_path = "#if RED\n#include \"rocm/include/hip/hip_runtime.h\"\n#endif";
    assert_routes(&[], &[("a.cc", by_path, Dual)]);
}

#[test]
fn cuda_means_nvidia_where_amd_has_sources_of_its_own() {
    let build = "if(WITH_CUDA)\n if(WITH_HIP)\n hip_add_library(both both.cpp)\n endif()\n add_library(n green.cpp)\nendif()\n\
                 if(WITH_HIP)\n add_library(a red.cpp)\nendif()";
    assert_routes(
        &[("CMakeLists.txt", build), ("both.cpp", "")],
        &[("green.cpp", CUDA, NvidiaOnly), ("red.cpp", HIP, Hip)],
    );
}

#[test]
fn configure_may_define_a_macro_as_0_for_amd() {
    let configure = "AC_CHECK_LIB([amdhip64], [hipFree])\nAC_CHECK_LIB([cudart], [cudaFree], [green=1], [green=0])\n\
                     AC_DEFINE_UNQUOTED([GREEN], [$green], [CUDA])";
    let source = "#if GREEN\ncudaEvent_t a;\n#endif\ncudaEvent_t b;";
    assert_eq!(reported(&[("configure.ac", configure), ("a.hip", source)], "a.hip"), [4]);
}
