#include <fmt/format.h>

#include "support/check.h"
#include "support/listings.h"

namespace pvanalyze::test {

TEST_CASE("asm reads each tier from a saved output of the JIT", "[listings]") {
  const Document sums = json_of("asm " + listing_file("run-tiers.txt") + " --method Work.Sum")["listings"];
  CHECK(column(sums, "tier") == "Instrumented Tier0 Instrumented Tier0 Tier1");
  CHECK(column(sums, "codeBytes") == "167 167 29");
  CHECK(sums[0]["displayName"] == "Work.Sum(int[])");
  CHECK(json_of("asm " + listing_file("run-tiers.txt") + " --method Larger")["listings"].size() == 6);
  CHECK(column(json_of("asm " + listing_file("net7.txt"))["listings"], "tier") == "null");
}

TEST_CASE("a listing that is mixed or cut is never shown as whole", "[listings]") {
  const Document mixed = json_of("asm " + listing_file("two-threads.txt"));
  CHECK(column(mixed["listings"], "whole") == "false false");
  CHECK(column(mixed["listings"], "codeBytes") == "null null");
  CHECK(column(mixed["warnings"], "code") == "mixedListings");

  const Result cut = run("asm " + listing_file("cut-by-signal.txt") + " --strict");
  CHECK(cut.code == 3);
  CHECK_THAT(cut.out, has("; 353 bytes of code") && has("(FullOpts) ===\n; NOT WHOLE"));
}

TEST_CASE("a saved output may come from PowerShell, with the program's own lines", "[listings]") {
  const std::string plain = read_text(listings_folder() / "run-tiers.txt");
  Payload saved;
  saved.u16(0xFEFF);
  for (const char letter : "Main ran\nworking..." + plain + "done\n") {
    if (letter == '\n') saved.u16('\r');
    saved.u16(static_cast<uint8_t>(letter));
  }
  const Scratch folder;
  folder.put("saved.txt", saved.bytes());
  CHECK(json_of("asm " + folder.quoted("saved.txt")) == json_of("asm " + listing_file("run-tiers.txt")));

  std::string interrupted = plain;
  folder.put("saved.txt", as_bytes(interrupted.insert(plain.find("       push"), "Main ran\n")));
  CHECK(json_of("asm " + folder.quoted("saved.txt"))["listings"][0]["whole"] == false);
}

TEST_CASE("asm refuses what makes no sense, and says why nothing is listed", "[listings]") {
  const std::string assembly = listing_file("Listed.dll");
  for (const auto& [line, code, message] : std::vector<std::tuple<std::string, int, std::string>>{
           {"asm --method Sum", 1, "give either a file"},
           {"asm " + assembly + " --method Sum -- dotnet App.dll", 1, "give either a file"},
           {"asm " + assembly, 1, "--method is required"},
           {"asm " + assembly + " --method Sum --watch --format json", 1, "--watch prints text"},
           {fmt::format("asm {0} --method Sum --output {0}", assembly), 1, "is the input"},
           {"asm --method Sum --tier 0 -- dotnet App.dll", 1, "need an assembly"},
           {"asm " + listing_file("Listed.cs"), 2, "has no line '; Assembly listing"},
           {"asm " + assembly + " --method Absent", 0, "no method of Listed matches"},
           {"asm " + assembly + " --method getpid", 0, "has no body"},
           {"asm " + listing_file("run-tiers.txt") + " --method Absent", 0, "14 listings, none matches"}}) {
    CAPTURE(line);
    const Result result = run(line);
    CHECK(result.code == code);
    CHECK_THAT(result.err, has(message));
  }
}

}  // namespace pvanalyze::test
