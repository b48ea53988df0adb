// `asm` and `--watch` as real processes. A script stands in for the JIT; tests/live has the real one.
#include "shell.h"

namespace pvanalyze::test {

TEST_CASE("asm shows a running program's listings at once, and loses none to Ctrl+C", "[listings]") {
  const Result result = bash(R"(
    pvanalyze asm --method Work.Sum -- bash -c '
      echo own output; cat "$DATA/listings/run-tiers.txt" >>"$DOTNET_JitStdOutFile"; exec sleep 100' >out &
    until grep -q '(Tier1)' out; do kill -0 $!; sleep 0.05; done
    kill -INT $!
    wait $!
    grep === out)");
  CHECK(result.code == 0);
  CHECK(result.out ==
        "=== Listed.Work:Sum(int[]):int (Instrumented Tier0) ===\n"
        "=== Listed.Work:Sum(int[]):int (Instrumented Tier0) ===\n"
        "=== Listed.Work:Sum(int[]):int (Tier1) ===\n");
  CHECK_THAT(result.err, has("own output") && !has("stayed at tier 0"));
  CHECK_THAT(bash("pvanalyze asm --method Sum -- true").err, has("never called, or was inlined"));
}

TEST_CASE("asm says when .NET is missing or too old, and leaves nothing behind", "[listings]") {
  const Scratch folder;
  const Result result = bash(folder, R"(
    mkdir old tmp
    printf '#!/bin/sh\necho "Microsoft.NETCore.App 7.0.20 [/dotnet]"\n' >old/dotnet
    chmod +x old/dotnet
    program=$(command -v pvanalyze)
    for root in old none; do
      TMPDIR=$PWD/tmp DOTNET_ROOT=$root PATH=/none $program asm "$DATA/listings/Listed.dll" --method Sum || echo $?
    done
    ls tmp)");
  CHECK(result.out == "2\n2\n");
  CHECK_THAT(result.err,
             has("needs an installed .NET 10 or later") && has("shows none") && has("did not run"));
}

TEST_CASE("watching shows what each build changed, and outlasts a broken one", "[listings]") {
  const Result result = bash(R"(
    wait_for() { until grep -q "$1" out; do kill -0 $!; sleep 0.05; done; }
    cp "$DATA/listings/Listed.dll" App.dll
    pvanalyze il App.dll --method Work.Spin --method Work.Sum --watch >out 2>&1 &
    wait_for Watching
    echo broken >App.dll
    wait_for error
    cp "$DATA/listings/Listed.dll" App.dll
    wait_for 'no change'
    LC_ALL=C sed $'s/\x1f\x1f\x6a\x5a/\x1f\x21\x6a\x5a/' App.dll >new # It multiplies by 33.
    mv new App.dll
    wait_for ': changed'
    kill -INT $!
    wait $!
    sed -n '/1 change/,$p' out | grep '^[-+=]')");
  CAPTURE(result.err);
  CHECK(result.code == 0);
  CHECK(result.out ==
        "=== Listed.Work.Spin(int): changed ===\n"
        "-     IL_0008  ldc.i4.s   31\n"
        "+     IL_0008  ldc.i4.s   33\n");
}

}  // namespace pvanalyze::test
