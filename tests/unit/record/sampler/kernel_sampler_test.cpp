// From saved samples of testdata/workloads/frames.cpp to cpustacks.
#include "pvanalyze/record/sampler/kernel_sampler.h"

#include "fake_rings.h"
#include "saved_process.h"
#include "support/copier_rig.h"

namespace pvanalyze::test {
namespace {

Buffer recording_of_frames(std::initializer_list<std::string> files, const Buffer& last_record = {}) {
  SavedProcess saved("frames");
  saved.records.push_back(last_record);
  for (const std::string& name : files)
    saved.code->files["/" + name] = read_bytes(source_root / "testdata/sampler" / name);
  CopierRig rig({[&saved](record::ProbeSetup& setup) {
    setup.probes.push_back(std::make_unique<record::KernelSampler>(
        saved.id, std::make_unique<FakeRings>(saved.records), std::move(saved.code)));
  }});
  rig.poll_at(10);
  rig.take(TraceBuilder().finish());
  return rig.finish();
}

constexpr const char* whole_native_stack =
    "frames!main;frames!mill::pour;frames!mill::sift;frames!mill::grind ";

}  // namespace

TEST_CASE("native frames are unwound by their tables, and named from the file beside the program",
          "[sampler]") {
  if (!ElfFile::is_supported()) return;
  const Buffer trace = recording_of_frames({"frames", "frames.dbg"});
  CHECK_THAT(run(trace, "cpustacks --format folded --strict").out, has(whole_native_stack));
  const Document result = json_of(trace, "cpustacks");
  CHECK(result["sampler"] == "kernel");
  CHECK(result["totalSamples"] == 60);
}

TEST_CASE("a debug file names a stripped module later, if it is of the same build", "[sampler]") {
  if (!ElfFile::is_supported()) return;
  const Buffer trace = recording_of_frames({"frames"});
  CHECK_THAT(run(trace, "cpustacks --format folded").out, has("frames!? 60000\n"));

  const Scratch folder;
  Buffer symbols = read_bytes(source_root / "testdata/sampler/frames.dbg");
  folder.put("frames.dbg", symbols);
  const std::string line = "cpustacks --format folded --symbols " + folder.quoted();
  CHECK_THAT(run(trace, line).out, has(whole_native_stack));

  const size_t build_id = as_chars(symbols).find(as_chars(from_hex("b8a0a9d214f6de77")));
  ++symbols.at(build_id);
  folder.put("frames.dbg", symbols);
  CHECK_THAT(run(trace, line).out, !has("mill::"));
}

TEST_CASE("samples that the kernel had no room for get a warning", "[sampler]") {
  const Buffer trace = recording_of_frames({}, Payload().u32(2).u16(0).u16(24).u64(1).u64(19).bytes());
  CHECK_THAT(column(json_of(trace, "cpustacks")["warnings"], "code"), has("lostSamples"));
}

}  // namespace pvanalyze::test
