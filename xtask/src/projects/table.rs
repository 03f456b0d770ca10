//! The projects, and how each is built and tested.
//!
//! Every command is run by `sh` at the top of the project's tree. It finds the compiler in `CC`,
//! `-O2` in `CFLAGS`, and the number of jobs in `JOBS` and `MAKEFLAGS`.

/// A Debian source package, and the commands of its own build system.
#[derive(Debug)]
pub(super) struct Project {
    pub(super) name: &'static str,
    /// The release of Debian that it is taken from.
    pub(super) suite: &'static str,
    pub(super) has_debian_patches: bool,
    /// The packages that must be installed.
    pub(super) needs: &'static [&'static str],
    pub(super) group: Group,
    /// Generates the build system, once for all compilers.
    pub(super) bootstrap: Option<&'static str>,
    pub(super) configure: Option<Configure>,
    pub(super) build: &'static str,
    pub(super) tests: Tests,
}

/// When a project is tried without being named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    /// Always, even with `--quick`.
    Quick,
    Usual,
    /// Never.
    Long,
}

#[derive(Debug)]
pub(super) struct Configure {
    pub(super) command: &'static str,
    /// Prints what that has found, one fact on each line.
    pub(super) findings: &'static str,
}

#[derive(Debug)]
pub(super) enum Tests {
    /// One command runs them all.
    Suite(&'static str),
    /// They are run, judged and counted one by one, several at a time.
    Each {
        /// Prints their names.
        list: &'static str,
        /// Runs the one named in `TEST`.
        run: &'static str,
        /// What a test prints if it succeeds only by doing nothing.
        skipped: &'static str,
    },
}

const fn autoconf(command: &'static str) -> Option<Configure> {
    // The end of the log has the result of each probe, and every variable and macro that came of it.
    Some(Configure { command, findings: "sed -n '/^## Cache variables/,$p' config.log" })
}

/// What a project has unless its row says otherwise.
pub(super) const MAKE: Project = Project {
    name: "",
    suite: "bookworm",
    has_debian_patches: true,
    needs: &[],
    group: Group::Usual,
    bootstrap: None,
    configure: None,
    build: "make",
    tests: Tests::Suite("make check"),
};

const AUTOCONF: Project = Project { configure: autoconf("./configure"), ..MAKE };

/// For a package that has no `configure`, or whose patches have left it out of date.
const AUTORECONF: Project = Project {
    needs: &["autoconf", "automake", "libtool"],
    bootstrap: Some("autoreconf --force --install"),
    ..AUTOCONF
};

pub(super) const PROJECTS: &[Project] = &[
    Project {
        name: "zlib",
        configure: Some(Configure { command: "./configure", findings: "cat Makefile zconf.h" }),
        ..MAKE
    },
    Project { name: "xz-utils", ..AUTOCONF },
    Project { name: "lz4", ..MAKE },
    Project { name: "libzstd", build: "make zstd", ..MAKE },
    Project { name: "xxhash", ..MAKE },
    Project {
        name: "jq",
        needs: &["autoconf", "automake", "libtool", "bison", "flex", "libonig-dev"],
        // The manual takes Ruby's gems to make, and Valgrind would make the tests last an hour.
        configure: autoconf("./configure --disable-docs --disable-valgrind"),
        ..AUTORECONF
    },
    Project { name: "gzip", needs: &["autoconf", "automake", "texinfo"], ..AUTORECONF },
    Project {
        name: "sed",
        needs: &["texinfo"],
        // One test expects a folder to be unwritable, so root gives up its right to write anywhere.
        tests: Tests::Suite(
            "if [ $(id -u) = 0 ]; then setpriv --bounding-set=-dac_override make check; \
             else make check; fi",
        ),
        ..AUTOCONF
    },
    Project { name: "libtommath", build: "make test", tests: Tests::Suite("./test"), ..MAKE },
    Project { name: "libsodium", ..AUTORECONF },
    Project {
        name: "tcc",
        needs: &["texinfo"],
        configure: Some(Configure {
            command: r#"./configure --cc="$CC""#,
            findings: "cat config.mak config.h",
        }),
        tests: Tests::Suite("make -j1 test"),
        ..MAKE
    },
    Project {
        name: "lmdb",
        build: r#"make -C libraries/liblmdb CC="$CC""#,
        tests: Tests::Suite(r#"make -C libraries/liblmdb CC="$CC" test"#),
        ..MAKE
    },
    Project {
        name: "cjson",
        needs: &["cmake"],
        group: Group::Quick,
        configure: Some(Configure {
            command: "cmake -B build -DENABLE_CJSON_UTILS=ON",
            findings: "cat build/CMakeCache.txt build/CMakeFiles/*/CMakeCCompiler.cmake",
        }),
        build: "cmake --build build",
        tests: Tests::Suite("ctest --test-dir build --output-on-failure --no-tests=error"),
        ..MAKE
    },
    Project { name: "jansson", group: Group::Quick, ..AUTORECONF },
    Project {
        name: "libpsl",
        needs: &["meson", "pkgconf", "publicsuffix", "libidn2-dev", "libunistring-dev"],
        group: Group::Quick,
        configure: Some(Configure {
            command: "meson setup build --buildtype=plain -Druntime=libidn2 \
                      -Dpsl_file=/usr/share/publicsuffix/public_suffix_list.dat \
                      -Dpsl_testfile=/usr/share/doc/publicsuffix/examples/test_psl.txt",
            findings: "cat build/config.h; grep -E ': (YES|NO)' build/meson-logs/meson-log.txt",
        }),
        build: "ninja -C build -j $JOBS",
        tests: Tests::Suite("meson test -C build --print-errorlogs --num-processes $JOBS"),
        ..MAKE
    },
    Project {
        name: "quickjs",
        suite: "trixie",
        build: r#"make CC="$CC" HOST_CC="$CC" qjs"#,
        tests: Tests::Suite(r#"make CC="$CC" HOST_CC="$CC" test"#),
        ..MAKE
    },
    Project {
        name: "git",
        needs: &["zlib1g-dev", "gettext", "perl"],
        group: Group::Long,
        configure: autoconf("./configure --without-curl --without-tcltk"),
        tests: Tests::Each {
            list: "cd t && ls t[0-9]*.sh",
            run: "cd t && GIT_TEST_HTTPD=false sh $TEST",
            skipped: "1..0 # SKIP",
        },
        ..MAKE
    },
    Project {
        name: "python3.11",
        // They suit it to Debian's layout of files, and hold only under Debian's own rules.
        has_debian_patches: false,
        needs: &[
            "pkgconf",
            "libbz2-dev",
            "libffi-dev",
            "liblzma-dev",
            "libsqlite3-dev",
            "libssl-dev",
            "zlib1g-dev",
        ],
        group: Group::Long,
        // make succeeds without a module that does not compile, whose tests would then be skipped.
        build: "make && ! make 2>&1 | grep -A3 -e 'Failed to build these' -e 'could not be imported'",
        tests: Tests::Each {
            list: "./python -m test --list-tests",
            run: "./python -m test --verbose3 $TEST",
            skipped: "1 test skipped:",
        },
        ..AUTOCONF
    },
];
