#include "pvanalyze/analysis/io/file_activity.h"
#include "pvanalyze/analysis/io/io_subject.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/result_document.h"

namespace pvanalyze {
namespace {

const Columns<FileTransfers>& file_columns() {
  static const Columns<FileTransfers> columns{
      {"name", "File", cell::path, &FileTransfers::name},
      {"reads", "Reads", cell::count, &Transfers::reads},
      {"writes", "Writes", cell::count, &Transfers::writes},
      {"readBytes", "Read", cell::bytes, &Transfers::read_bytes},
      {"writtenBytes", "Written", cell::bytes, &Transfers::written_bytes},
      {"totalMs", "Total ms", cell::ms, &Transfers::ms}};
  return columns;
}

Json total_json(const Transfers& total) {
  if (total.count() == 0) return {};
  Json json = file_columns().object({total, {}});
  json.erase("name");
  return json;
}

void print_transfers(TextWriter& text, std::string_view title, const TransfersByFile& transfers) {
  const Transfers& total = transfers.total;
  text.strong(fmt::format("=== {} ===", title));
  text.line("Reads:       {} ({})", grouped(total.reads),
            decimal_size(static_cast<double>(total.read_bytes)));
  text.line("Writes:      {} ({})", grouped(total.writes),
            decimal_size(static_cast<double>(total.written_bytes)));
  text.line("Total Time:  {}", fixed(total.ms, 1, " ms"));
  text.blank();
  file_columns().print(text, transfers.files);
}

class IoCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "io",
            .summary = "Disk and file I/O by file, from a Windows ETL file",
            .description =
                "Lists what the disks read and wrote. If the kernel's file events were recorded, it also "
                "lists the reads and writes that programs asked for, which the cache may have answered. A "
                "time runs from request to completion, and operations overlap, so the total can exceed the "
                "trace's duration.",
            .examples = {"io trace.etl", "io trace.etl --process App --top 5 --format json"},
            .topic = &topics::io,
            .tables = {"files", "fileCalls"}};
  }

  void declare(Options& options) override {
    options.count("--top", top_, "Show N rows of each table; 0 shows all");
  }

  Outcome run(Session& session) override {
    Dispatcher events(session.window());
    FileActivity activity(events, session.trace().header().clock);
    session.trace().read(events);
    activity.finish();
    TransfersByFile disk = activity.disk();
    TransfersByFile calls = activity.calls();
    keep_top(disk.files, top_);
    keep_top(calls.files, top_);

    if (session.format() != Format::text) {
      ResultDocument result;
      result.add("diskTotal", total_json(disk.total));
      result.add_table("files", file_columns(), disk.files);
      result.add("fileCallTotal", total_json(calls.total));
      result.add_table("fileCalls", file_columns(), calls.files);
      session.print(result);
    } else {
      TextWriter text = session.text();
      if (!disk.files.empty()) print_transfers(text, "Disk I/O", disk);
      if (!disk.files.empty() && !calls.files.empty()) text.blank();
      if (!calls.files.empty()) print_transfers(text, "File Calls", calls);
    }
    return Outcome::empty_if(disk.files.empty() && calls.files.empty(), topics::io);
  }

 private:
  size_t top_ = 20;
};

}  // namespace

std::unique_ptr<Command> make_io() {
  return std::make_unique<IoCommand>();
}

}  // namespace pvanalyze
