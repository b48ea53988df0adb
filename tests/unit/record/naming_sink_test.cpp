// A real trace goes through the sink, as it would while it is recorded.
#include "pvanalyze/record/naming_sink.h"

#include <algorithm>

#include "pvanalyze/symbols/pdb/portable_pdb.h"
#include "support/buffer_writer.h"
#include "support/check.h"
#include "support/files.h"
#include "support/read_back.h"

namespace pvanalyze::test {
namespace {

struct NamedTrace {
  Buffer file;
  std::vector<std::string> notes;
};

NamedTrace with_needed_names(const Buffer& trace, const std::filesystem::path& program_folder = {}) {
  NamedTrace named;
  record::TraceWriter writer = writer_into(named.file);
  record::NamingSink sink(record::PdbSearch({""}, (program_folder / "Lines").string()), writer);
  record::StreamSplitter splitter;
  splitter.take(trace, sink);
  sink.end(splitter.state() == record::StreamSplitter::State::complete);
  named.notes = sink.notes();
  return named;
}

ptrdiff_t listed_in(const Buffer& trace, uint32_t event_id) {
  const ReadBack back = read_back(trace);
  return std::count_if(back.events.begin(), back.events.end(), [&](const ReadEvent& event) {
    return back.types[event.type].provider.ends_with("Rundown") && back.types[event.type].id == event_id;
  });
}

const std::filesystem::path& folder_with_pdb() {
  static const std::filesystem::path folder = source_root / "testdata/symbols/portable";
  return folder;
}

}  // namespace

TEST_CASE("a trace keeps every name that its stacks need, and few others", "[record]") {
  const Buffer whole = real_trace("lines-net10");
  const Buffer small = with_needed_names(whole).file;
  for (const std::string source : {"threadtime", "alloc", "exceptions", "contention"}) {
    const std::string line = "cpustacks --format folded --strict --stack-source " + source;
    CHECK(run(small, line).out == run(whole, line).out);
  }
  constexpr uint32_t method = 144;
  constexpr uint32_t il_map = 150;
  constexpr uint32_t module = 154;
  CHECK(listed_in(small, method) < listed_in(whole, method) / 4);
  CHECK(listed_in(small, il_map) < listed_in(whole, il_map));
  CHECK(listed_in(small, module) == listed_in(whole, module));
  CHECK(run(small, "info --strict").code == 0);
}

TEST_CASE("stored lines are those of the PDB, and need no option", "[record][lines]") {
  const Buffer whole = real_trace("lines-net10");
  const NamedTrace named = with_needed_names(whole, folder_with_pdb());
  CHECK(named.notes.empty());
  for (const std::string line :
       {"calltree --depth 0 --stack-source waiting", "calltree --depth 0 --stack-source alloc",
        "contention --stacks", "exceptions --stacks", "cpustacks --stack-source exceptions",
        "events --stacks --type Exception/Start --limit 2"}) {
    CAPTURE(line);
    const Result stored = run(named.file, line + " --strict");
    CHECK(stored.code == 0);
    CHECK_THAT(stored.out, has("Lines.cs:"));
    CHECK(stored.out == run(whole, line + " --symbols '" + folder_with_pdb().string() + "'").out);
  }
}

TEST_CASE("a PDB of another build gives a note and no lines", "[record][lines]") {
  Buffer file = read_bytes(folder_with_pdb() / "Lines.pdb");
  const pdb::Signature signature = pdb::PortablePdb::parse(file).value().signature();
  ++*std::search(file.begin(), file.end(), signature.begin(), signature.end());
  const Scratch folder;
  folder.put("Lines.pdb", file);
  const NamedTrace named = with_needed_names(real_trace("lines-net10"), folder.path());
  CHECK_THAT(named.notes.at(0), has("no source lines for Lines: the PDB of that name does not match"));
  CHECK_THAT(run(named.file, "exceptions --stacks").out, !has("Lines.cs"));
}

TEST_CASE("a trace without a rundown loses nothing, and one with losses keeps them", "[record]") {
  const Buffer trace = real_trace("no-rundown-net10");
  CHECK(with_needed_names(trace).file.size() == trace.size());
  const Buffer lossy = real_trace("lost-events-net10");
  CHECK(json_of(with_needed_names(lossy).file, "info")["lostEvents"] == json_of(lossy, "info")["lostEvents"]);
}

}  // namespace pvanalyze::test
