# WARPSIM_CUDA: finds a CUDA toolkit under --with-cuda=DIR, or else around the nvcc on PATH, or
# else in .toolkit/, where scripts/test downloads one. If it finds none, CUDA_PROBLEM says why.
# Sets the conditional HAVE_CUDA, and NVCC, CUDA_MAJOR, CUDA_INCLUDE (the headers' folder),
# CUDA_LIB (the libraries' folder) and CUDA_RUNTIME (NVIDIA's libcudart, for its list of symbols).
AC_DEFUN([WARPSIM_CUDA], [
AC_REQUIRE([AC_CANONICAL_HOST])
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda=DIR],
    [the CUDA 12 or 13 toolkit whose programs to run @<:@default: that of nvcc on PATH@:>@])],
  [], [with_cuda=check])

# try_nvcc PATH: succeeds, with the variables set, if that nvcc belongs to a toolkit we can serve.
try_nvcc() {
  NVCC=$[1]
  test -x "$NVCC" || return
  # nvcc may be a link or a wrapper, so ask it where it lives. Under that root, NVIDIA's installer
  # and conda use targets/, pip uses include/ and lib/, and Debian spreads its files over /usr.
  cuda_root=$("$NVCC" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p' | sed 1q)/..
  for cuda_folder in "$cuda_root/targets/x86_64-linux" "$cuda_root" "${NVCC%/*}/.."; do
    test -f "$cuda_folder/include/cuda_runtime_api.h" || continue
    cuda_major=$(sed -n 's/^#define  *CUDART_VERSION  *\(..\)...$/\1/p' \
      "$cuda_folder/include/cuda_runtime_api.h")
    AS_CASE([$cuda_major], [12|13], [], [continue])
    for cuda_lib in lib64 lib lib/x86_64-linux-gnu; do
      test -f "$cuda_folder/$cuda_lib/libcudart.so.$cuda_major" || continue
      CUDA_MAJOR=$cuda_major
      CUDA_INCLUDE=$(cd -P "$cuda_folder/include" && pwd)
      CUDA_LIB=$(cd -P "$cuda_folder/$cuda_lib" && pwd)
      CUDA_RUNTIME=$CUDA_LIB/libcudart.so.$CUDA_MAJOR
      return 0
    done
  done
  CUDA_PROBLEM="no CUDA 12 or 13 runtime and headers beside $NVCC"
  return 1
}

AC_MSG_CHECKING([for a CUDA toolkit])
CUDA_MAJOR=0
CUDA_PROBLEM="no nvcc"
AS_IF([test "$with_cuda" = no], [CUDA_PROBLEM="turned off"],
      [test "$host_cpu" != x86_64], [CUDA_PROBLEM="CUDA programs run only on x86-64"],
      [test "$with_cuda" = yes || test "$with_cuda" = check],
        [try_nvcc "$(command -v nvcc)" ||
           try_nvcc "$(cd "$srcdir" && pwd)/.toolkit/nvidia/cu13/bin/nvcc"],
      [cuda_root=$(cd "$with_cuda" 2>/dev/null && pwd) && try_nvcc "$cuda_root/bin/nvcc"])

AS_IF([test "$CUDA_MAJOR" != 0], [AC_MSG_RESULT([CUDA $CUDA_MAJOR, $NVCC])], [
  NVCC=
  AC_MSG_RESULT([no ($CUDA_PROBLEM)])
  AS_CASE([$with_cuda], [no|check], [], [AC_MSG_ERROR([--with-cuda=$with_cuda: $CUDA_PROBLEM])])])

AM_CONDITIONAL([HAVE_CUDA], [test "$CUDA_MAJOR" != 0])
AC_DEFINE_UNQUOTED([WARPSIM_CUDA_MAJOR], [$CUDA_MAJOR], [The CUDA version served, or 0 for none.])
AC_SUBST([NVCC])
AC_SUBST([CUDA_PROBLEM])
AC_SUBST([CUDA_MAJOR])
AC_SUBST([CUDA_INCLUDE])
AC_SUBST([CUDA_LIB])
AC_SUBST([CUDA_RUNTIME])
])
