#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/compress.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/listings/jit/method_compiler.h"
#include "support/check.h"
#include "support/listings.h"

namespace pvanalyze::test {
namespace {

std::string il_of_listed(const std::string& options) {
  return fmt::format("il {} {}", listing_file("Listed.dll"), options);
}

std::string tokens_listed_for(const std::string& pattern) {
  return column(json_of(il_of_listed("--method '" + pattern + "'"))["methods"], "token");
}

// As System.Reflection.Metadata reads it: a branch gives its target, and a token or a real number its bits.
bool is_true_operand(const Document& instruction, const Document& truth) {
  if (truth.is_null() || instruction["operand"].is_null()) return truth == instruction["operand"];
  const std::string operand = text(instruction["operand"]);
  if (!instruction["token"].is_null()) return instruction["token"] == truth;
  if (instruction["opcode"] == "ldc.r4")
    return fmt::format("{:#010x}", std::bit_cast<uint32_t>(std::stof(operand))) == truth;
  if (instruction["opcode"] == "ldc.r8")
    return fmt::format("{:#018x}", std::bit_cast<uint64_t>(std::stod(operand))) == truth;
  if (truth.is_array()) {
    std::string labels;
    for (const int target : truth) labels += fmt::format("{}IL_{:04x}", labels.empty() ? "" : ", ", target);
    return operand == "(" + labels + ")";
  }
  if (operand.starts_with("IL_")) return std::stoi(operand.substr(3), nullptr, 16) == truth;
  return operand == (truth.is_string() ? text(truth) : truth.dump());
}

void check_against_truth(const Document& method, const Document& truth) {
  CHECK(text(method["name"]).find('!' + text(truth["type"]) + '.' + text(truth["name"]) + '(') !=
        std::string::npos);
  CHECK(method["codeSize"] == truth["codeSize"]);
  CHECK(method["maxStack"] == truth["maxStack"]);
  if (truth["codeSize"].is_null()) return;
  CHECK(method["locals"].size() == truth["locals"]);
  REQUIRE(method["instructions"].size() == truth["offsets"].size());
  for (size_t index = 0; index < truth["offsets"].size(); ++index) {
    const Document& instruction = method["instructions"][index];
    CAPTURE(instruction.dump());
    CHECK((instruction["offset"] == truth["offsets"][index] &&
           instruction["opcode"] == truth["opcodes"][index] &&
           is_true_operand(instruction, truth["operands"][index])));
  }
  Document clauses = Document::array();
  for (const Document& clause : method["clauses"]) {
    clauses.push_back({capitalized(text(clause["kind"])), clause["tryOffset"], clause["tryLength"],
                       clause["handlerOffset"], clause["handlerLength"]});
  }
  CHECK(clauses == truth["eh"]);
}

// A native host with two assemblies after it, of which the program's own is the second, and is compressed.
Buffer bundle_of(const Buffer& library, const std::string& name, const Buffer& program) {
  const std::string gzip = gzip_compressed(as_chars(program));
  const std::string deflated = gzip.substr(10, gzip.size() - 18);
  constexpr uint64_t host_size = 44;
  const uint64_t manifest_at = host_size + library.size() + deflated.size();
  Payload file;
  file.raw("\177ELF").u64(manifest_at);
  file.u64(0x3820616ab902128b).u64(0x32a0d71402937b72).u64(0x1833aeefe6b9f513).u64(0xae6ab324ce2d3bee);
  file.raw(library).raw(deflated).u32(6).u32(0).u32(3).u8(2).raw("id").raw(std::string(40, '\0'));
  file.u64(host_size).u64(library.size()).u64(0).u8(1).u8(8).raw("Rare.dll");
  file.u64(host_size + library.size()).u64(program.size()).u64(deflated.size()).u8(1).v6_text(name + ".dll");
  return file.u64(0).u64(0).u64(0).u8(3).v6_text(name + ".deps.json").bytes();
}

}  // namespace

TEST_CASE("il reads every method as System.Reflection.Metadata does", "[listings]") {
  const auto [assembly, truths] =
      GENERATE(std::pair("Listed.dll", "Listed.truth.jsonl"), std::pair("Rare.dll", "Rare.truth.jsonl"));
  const Document listed = json_of("il " + listing_file(assembly) + " --method *");
  const std::string lines = read_text(listings_folder() / truths);
  const std::vector<std::string_view> methods = split(trim(lines), '\n');
  CHECK(listed["methods"].size() == methods.size());
  CHECK(listed["warnings"].empty());
  for (const std::string_view line : methods) {
    const Document truth = Document::parse(line);
    CAPTURE(text(truth["name"]));
    check_against_truth(row_with(listed["methods"], "token", text(truth["token"])), truth);
  }
}

TEST_CASE("il describes an assembly", "[listings]") {
  const Document plain = json_of(il_of_listed(""));
  CHECK(plain["assembly"]["framework"] == ".NETCoreApp,Version=v10.0");
  CHECK(plain["assembly"]["optimized"] == true);
  CHECK(plain["assembly"]["readyToRun"] == false);
  CHECK(plain["assembly"]["pdb"] == "separate");
  CHECK(row_with(plain["assembly"]["references"], "name", "System.Linq")["version"] == "10.0.0.0");
  CHECK(row_with(plain["types"], "name", "+Lid")["displayName"] == "Listed.Box<T>.Lid");

  const Document precompiled = json_of("il " + listing_file("Listed-r2r.dll"));
  CHECK(precompiled["assembly"]["readyToRun"] == true);
  CHECK(precompiled["assembly"]["pdb"] == "embedded");
  CHECK(precompiled["totals"] == plain["totals"]);
}

TEST_CASE("il names operands and variables, and escapes strings", "[listings]") {
  const std::string all = run(il_of_listed("--method *")).out;
  for (const std::string part :
       {"int32 System.Int32::Parse(string)", "instance int32 int32[,]::Get(int32, int32)",
        "!0 Listed.Box`1<!0>::Value", "!!0 Listed.Work::Larger<string>(!!0, !!0)",
        "catch System.FormatException handler IL_0009 to IL_000e", "local 1: uint8[] pinned",
        R"("tab\t\"quote\"")", R"("\ud800")", "\"größe €\"", "// values", "// total"}) {
    CHECK_THAT(all, has(part));
  }
}

TEST_CASE("a method brings along what the compiler made from it", "[listings]") {
  CHECK(tokens_listed_for("Later") == "0x06000013 0x0600002d");
  CHECK(tokens_listed_for("Work.Count") == "0x06000014 0x06000027");
  CHECK(tokens_listed_for("Closures") == "0x06000015 0x06000023 0x06000024 0x06000021 0x0600001b 0x0600002f");
  CHECK_THAT(tokens_listed_for("Work"), has("0x0600000b 0x0600000c 0x0600000d"));
  CHECK(tokens_listed_for("Work.Later (async)") == "0x0600002d");
}

TEST_CASE("il names methods as traces do, so that a name can be pasted", "[listings]") {
  const std::string assembly = "'" + (source_root / "testdata/symbols/embedded/Lines.dll").string() + "'";
  size_t count = 0;
  const Document rows =
      json_of("cpustacks lines-embedded-net10 --stack-source exceptions --inclusive --top 0")["items"];
  for (const Document& row : rows) {
    if (!text(row["name"]).starts_with("Lines!")) continue;
    ++count;
    for (const char* const key : {"name", "displayName"})
      CHECK(json_of(fmt::format("il {} --method '{}'", assembly, text(row[key])))["methods"].at(0)["name"] ==
            row["name"]);
  }
  CHECK(count >= 4);
}

TEST_CASE("source text is shown only from the file that was built", "[listings]") {
  const Scratch folder;
  const std::string source = read_text(listings_folder() / "Listed.cs");
  const std::string line = il_of_listed("--method Work.Sum --source " + folder.quoted());
  CHECK_THAT(run(line).out, has("// Listed.cs:36\n"));
  CHECK_THAT(run(line).err, has("give the folder of the sources"));

  folder.put("Listed.cs", as_bytes("\n" + source));
  CHECK_THAT(run(line).out, has("// Listed.cs:36\n"));
  CHECK_THAT(run(line).err, has("has changed since this build"));

  std::string from_windows;
  for (const char letter : source) from_windows.append(letter == '\n' ? "\r" : "").append(1, letter);
  for (const std::string& saved : {source, from_windows}) {
    folder.put("Listed.cs", as_bytes(saved));
    CHECK_THAT(run(line).out, has("// Listed.cs:36  total = Add(total, values[i]);\n    IL_0006"));
    CHECK(run(line).err.empty());
  }
}

TEST_CASE("il reads the assemblies of a single-file program", "[listings]") {
  const Scratch folder;
  const Buffer bundle = bundle_of(read_bytes(listings_folder() / "Rare.dll"), "Listed",
                                  read_bytes(listings_folder() / "Listed.dll"));
  folder.put("App", bundle);
  const std::string line = "il " + folder.quoted("App");
  CHECK(json_of(line)["totals"] == json_of(il_of_listed(""))["totals"]);
  CHECK(json_of(line)["assembly"]["bundle"] == Document{"Listed", "Rare"});
  CHECK(json_of(line + " --entry rare.dll")["totals"]["methods"] == 3);
  CHECK(json_of(line + " --method Rare!EveryOpcode")["methods"].size() == 1);
  CHECK_THAT(run(line + " --entry Other").err, has("has no assembly 'Other'") && has("Rare"));
  folder.put("App", Bytes(bundle).first(bundle.size() - 3));
  CHECK_THAT(run(line).err, has("bundle that is damaged or cut short"));
}

TEST_CASE("a trace gets its lines from a PDB inside a single-file program", "[listings]") {
  const Scratch folder;
  folder.put("App", bundle_of(read_bytes(listings_folder() / "Rare.dll"), "Lines",
                              read_bytes(source_root / "testdata/symbols/embedded/Lines.dll")));
  const std::string line =
      "cpustacks lines-embedded-net10 --stack-source exceptions --app --group-by line --symbols ";
  CHECK_THAT(run(line + folder.quoted("App")).out, has("Lines.cs:49"));
  std::filesystem::permissions(folder.path() / "App", std::filesystem::perms::owner_all);
  CHECK_THAT(run(line + folder.quoted()).out, has("Lines.cs:49"));
}

TEST_CASE("one damaged body does not end a listing", "[listings]") {
  Buffer file = read_bytes(listings_folder() / "Listed.dll");
  const Buffer start_of_sum{0x16, 0x0A, 0x16, 0x0B, 0x2B};
  std::search(file.begin(), file.end(), start_of_sum.begin(), start_of_sum.end())[2] = 0x24;  // no opcode
  const Scratch folder;
  folder.put("Listed.dll", file);
  const Result result = run("il " + folder.quoted("Listed.dll") + " --method Work --strict --format json");
  CHECK(result.code == 3);
  CHECK(result.json()["warnings"].at(0)["code"] == "damagedMethods");
  const Document sum = row_with(result.json()["methods"], "displayName", "Work.Sum");
  CHECK(sum["instructions"].size() == 2);
  CHECK(sum["damage"] == "it has an opcode that does not exist");
  CHECK(row_with(result.json()["methods"], "displayName", "Work.Spin")["damage"].is_null());
}

TEST_CASE("il says what it was given instead of an assembly", "[listings]") {
  const Scratch folder;
  folder.put("Native", as_bytes("\177ELF"));
  folder.put("App", as_bytes("\177ELF"));
  folder.put("App.dll", Bytes(read_bytes(listings_folder() / "Listed.dll")).first(3000));
  for (const auto& [file, reason] : std::vector<std::pair<std::string, std::string>>{
           {listing_file("Listed.pdb"), "it is a PDB"},
           {listing_file("Listed.cs"), "no .NET assembly"},
           {folder.quoted("Native"), "native code"},
           {folder.quoted("App"), "it only starts the program; give"},
           {folder.quoted("App.dll"), "damaged or cut short"},
           {folder.quoted("missing"), "cannot read"}}) {
    const Result result = run("il " + file);
    CHECK(result.code == 2);
    CHECK_THAT(result.err, has(reason));
  }
  CHECK_THAT(run(il_of_listed("--method Absent")).err, has("no method of Listed matches 'Absent'"));
}

TEST_CASE("the program that asm writes reads back as its text", "[listings]") {
  const Scratch folder;
  folder.put("Program.dll", as_bytes(jit::compiling_program()));
  const Document listed = json_of("il " + folder.quoted("Program.dll") + " --method *");
  CHECK(listed["warnings"].empty());
  std::vector<std::string> written;
  const std::string source = read_text(source_root / "src/listings/jit/compile_methods.il");
  for (const std::string_view line : split(source, '\n')) {
    if (line.starts_with("  ") && line[2] != '.' && line[2] != '/')
      written.emplace_back(split(trim(line), ' ').front());
  }
  std::vector<std::string> read;
  for (const Document& method : listed["methods"]) {
    for (const Document& instruction : method["instructions"]) read.push_back(text(instruction["opcode"]));
  }
  CHECK(read == written);
  CHECK(row_with(listed["methods"], "name", "Serve")["clauses"].at(0)["catchType"] == "System.Exception");
}

}  // namespace pvanalyze::test
