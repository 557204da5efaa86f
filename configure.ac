AC_PREREQ([2.69])
AC_INIT([ghc-perf], [0.2.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_SUBST([ARFLAGS], [cr])
AC_PROG_RANLIB
AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*linux*|aarch64-*linux*], [],
        [AC_MSG_ERROR([ghc-perf runs on Linux, on x86-64 and AArch64])])

AC_SEARCH_LIBS([lgamma], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config is missing; on Debian, install pkg-config])])
PKG_CHECK_MODULES([LIBRARIES], [libdw libelf libunwind-generic jansson libutf8proc zlib], [],
  [AC_MSG_ERROR([$LIBRARIES_PKG_ERRORS
On Debian, install pkg-config libdw-dev libunwind-dev libjansson-dev libutf8proc-dev zlib1g-dev])])

dnl libpfm4 has no pkg-config file.
AC_CHECK_HEADER([perfmon/pfmlib.h], [AC_SEARCH_LIBS([pfm_initialize], [pfm], [have_pfm=yes])])
AS_IF([test "$have_pfm" != yes], [AC_MSG_ERROR([libpfm4 is missing; on Debian, install libpfm4-dev])])

dnl OPTIONAL_PART(NAME, WHAT, PACKAGE, TEST): TEST sets found=yes if the part is there.
AC_DEFUN([OPTIONAL_PART],
  [AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1], [$2 (default: check)])], [], [with_$1=check])
   found=no
   AS_IF([test "$with_$1" != no], [$4])
   AS_IF([test "$found" = yes], [AC_DEFINE(m4_toupper([HAVE_$1]), [1], [$2])],
         [test "$with_$1" = check], [AC_MSG_WARN([building without $1, which would $2; on Debian, install $3])],
         [test "$with_$1" != no], [AC_MSG_ERROR([--with-$1 cannot be met; on Debian, install $3])])])

OPTIONAL_PART([yaml], [read suites], [libyaml-dev], [PKG_CHECK_MODULES([YAML], [yaml-0.1], [found=yes], [found=no])])
dnl libcurl and the demangler are loaded on demand, so ghc-perf is not linked with them.
OPTIONAL_PART([curl], [publish results], [libcurl4-openssl-dev], [PKG_CHECK_MODULES([CURL], [libcurl], [found=yes], [found=no])])
dnl A page can only use the UMD build, which defines the global Chart; the others are modules.
can_draw_with () {
  grep -qs 'define\.amd' "$1" && grep -Eq '\.Chart ?= ?' "$1" && ! grep -Eq 'Chart\.js v@<:@12@:>@\.|Version: @<:@12@:>@\.' "$1"
}
OPTIONAL_PART([chartjs], [draw the dashboard (=FILE names the UMD build of Chart.js 3 or 4)], [libjs-chart.js],
  [AS_CASE([$with_chartjs],
     [yes|check],
     [for chartjs in /usr/share/javascript/chart.js/chart.min.js /usr/share/javascript/chart.js/chart.umd.js; do
        can_draw_with "$chartjs" && break
      done],
     [chartjs=`realpath "$with_chartjs"`
      can_draw_with "$chartjs" ||
        AC_MSG_ERROR([$with_chartjs is not the UMD build of Chart.js 3 or 4; name chart.min.js of 3, or chart.umd.js of 4])])
   AS_IF([can_draw_with "$chartjs"],
         [found=yes; AC_DEFINE_UNQUOTED([CHARTJS_FILE], ["$chartjs"], [Chart.js, to embed])])])
OPTIONAL_PART([demangler], [demangle C++ names], [libstdc++6],
  [AC_CHECK_LIB([:libstdc++.so.6], [__cxa_demangle], [found=yes])])

AM_CONDITIONAL([RUNS_HERE], [test "$cross_compiling" = no])

AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_ARG_VAR([PYTHON], [the Python, with pytest, that runs the tests])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])

WARNING_CFLAGS="-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers"
WARNING_CFLAGS="$WARNING_CFLAGS -Wconversion -Wshadow -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla"
WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_FLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
