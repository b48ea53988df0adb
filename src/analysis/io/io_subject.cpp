#include "pvanalyze/analysis/io/io_subject.h"

#include <fmt/format.h>

#include "pvanalyze/analysis/io/file_activity.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/schema/kernel/io_events.h"

namespace pvanalyze {
namespace {

struct IoPart final : SurveyPart {
  explicit IoPart(Survey& survey) : activity(survey.events(), survey.header().clock) {}

  void finish(const Survey& /*survey*/) override {
    activity.finish();
    disk = activity.disk().total;
  }

  void add_to_digest(const Survey& /*survey*/, Digest& digest) const override {
    if (disk.count() == 0) return;
    digest.figures.push_back({"Disk I/O",
                              decimal_size(static_cast<double>(disk.read_bytes + disk.written_bytes)),
                              fmt::format("{} and {}, {}", counted(disk.reads, "read"),
                                          counted(disk.writes, "write"), fixed(disk.ms, 1, " ms"))});
  }

  FileActivity activity;
  Transfers disk;
};

template <uint64_t Transfers::*Member>
std::optional<double> disk_metric(const Survey& survey) {
  const Transfers& disk = survey.part<IoPart>().disk;
  return disk.count() == 0 ? std::nullopt : std::optional(static_cast<double>(disk.*Member));
}

}  // namespace

constinit const Topic topics::io{"io",
                                 "disk or file operation",
                                 "",
                                 "Only the Windows kernel records them, in an ETL file.",
                                 is_any_of<kernel::DiskTransfer, kernel::FileTransfer>,
                                 "PerfView collect /KernelEvents=Default,FileIOInit,FileIO",
                                 "wpr -start DiskIO -start FileIO"};

Subject io_subject() {
  return {.topic = &topics::io,
          .commands = {"io"},
          .join = join_survey<IoPart>,
          .metrics = {{"disk.read", "bytes read from disks", Unit::bytes, true,
                       disk_metric<&Transfers::read_bytes>},
                      {"disk.written", "bytes written to disks", Unit::bytes, true,
                       disk_metric<&Transfers::written_bytes>}},
          .is_rare = true};
}

}  // namespace pvanalyze
