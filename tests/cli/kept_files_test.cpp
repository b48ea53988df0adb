// Neither a report nor a command that one suggests replaces what cannot be made again.
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {

TEST_CASE("a report replaces no trace, PDB or assembly, whatever its name", "[output]") {
  const std::string name = GENERATE("testdata/cpu-net10", "testdata/web-attach-net10",
                                    "testdata/synthetic-machine.etl", "Lines.pdb", "Lines.dll");
  const Buffer content = name.starts_with("testdata/")
                             ? read_bytes(testdata(name.substr(9)))
                             : read_bytes(source_root / "tests/fuzz/seeds/pdb" / name);
  REQUIRE(!content.empty());
  const Scratch folder;
  folder.put("report", content);
  const Result result = run("gcstats gc-net10 --output " + folder.quoted("report"));
  CHECK(result.code == 1);
  CHECK_THAT(result.err, has("never overwritten"));
  CHECK(read_bytes(folder.path() / "report") == content);
}

TEST_CASE("a listing does not replace the source file that it reads", "[output]") {
  const Scratch folder;
  const Buffer source = read_bytes(source_root / "testdata/listings/Listed.cs");
  folder.put("Listed.cs", source);
  folder.put("Listed.dll", read_bytes(source_root / "testdata/listings/Listed.dll"));
  const Result result = run("il " + folder.quoted("Listed.dll") + " --method Work.Sum --source " +
                            folder.quoted(".") + " --output " + folder.quoted("Listed.cs"));
  CHECK(result.code == 1);
  CHECK(read_bytes(folder.path() / "Listed.cs") == source);
}

TEST_CASE("a report replaces an earlier one, but no damaged trace", "[output]") {
  const Scratch folder;
  const std::string format = GENERATE("text", "json", "html", "pprof");
  const std::string line = "cpustacks cpu-net10 --format " + format + " --output ";
  CHECK(run(line + folder.quoted("report")).code == 0);
  CHECK(run(line + folder.quoted("report")).code == 0);
  folder.put("damaged.nettrace", Buffer(100));
  CHECK(run(line + folder.quoted("damaged.nettrace")).code == 1);
}

TEST_CASE("a suggested command writes to a name that is free", "[output]") {
  const Scratch folder;
  const std::string stem = system::to_utf8(folder.path() / "later");
  CHECK(unused_path(stem + ".nettrace") == stem + ".nettrace");
  folder.put("later.nettrace", {});
  folder.put("later-2.nettrace", {});
  CHECK(unused_path(stem + ".nettrace") == stem + "-3.nettrace");
  CHECK(with_unused_outputs("collect -o " + stem + ".nettrace && heap " + stem + ".nettrace") ==
        "collect -o " + stem + "-3.nettrace && heap " + stem + "-3.nettrace");
}

TEST_CASE("a word is quoted as its shell needs", "[text]") {
  CHECK(shell_quoted("it's", Shell::posix) == R"('it'\''s')");
  CHECK(shell_quoted(R"(C:\traces\a.nettrace)", Shell::windows) == R"(C:\traces\a.nettrace)");
  CHECK(shell_quoted(R"(C:\my traces\)", Shell::windows) == R"("C:\my traces\\")");
  CHECK(shell_quoted(R"(A:0x1:4,B:a="1")", Shell::windows) == R"("A:0x1:4,B:a=""1""")");
  CHECK(shell_quoted("Program.<Main>$'s", Shell::windows) == "'Program.<Main>$''s'");
  CHECK(shell_quoted("", Shell::windows) == R"("")");
}

}  // namespace pvanalyze::test
