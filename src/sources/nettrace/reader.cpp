#include "pvanalyze/sources/nettrace/reader.h"

#include <algorithm>
#include <utility>

#include "block_scanner.h"
#include "passes.h"
#include "pvanalyze/sources/nettrace/record_cursor.h"

namespace pvanalyze::nettrace {
namespace {

class NettraceSource final : public EventSource {
 public:
  explicit NettraceSource(input::Input input)
      : input_(std::make_unique<input::Input>(std::move(input))), header_(read_file_header(*input_)) {}

  const TraceHeader& header() const override { return header_.trace; }
  bool can_read_again() const override { return input_->can_read_again(); }
  void keep_copy() override { input_->keep_copy(); }

  PassReport read(Dispatcher& dispatcher, const ReadOptions& options) const override {
    const EventFeed feed(dispatcher);
    feed.set_traits(header_.trace.traits);
    const std::unique_ptr<input::ByteWindow> window = input_->read();
    dispatcher.kept_bytes().hold(window->storage());
    if (options.threads > 1) window->work_ahead();
    const auto pass = header_.dialect == Dialect::netperf ? read_netperf : read_nettrace;
    PassReport report = pass(*window, header_, feed, options);
    report.duration_ms = header_.trace.clock.to_ms(report.last_ticks);
    report.damage.short_payloads = feed.short_payloads();
    const Storage* const storage = window->storage().get();
    if (storage != nullptr && storage->intact_size() < storage->bytes().size())
      report.damage.truncated = true;
    return report;
  }

  // Uses the time ranges of the last blocks, after checking the latest one against its events. Version 6 has
  // no sign by which to find a block, so there it goes through all of them.
  std::optional<double> quick_duration_ms() const override {
    if (header_.dialect == Dialect::netperf || !input_->is_mapped()) return std::nullopt;
    const std::unique_ptr<input::ByteWindow> window = input_->read();
    Ticks declared_last = earliest_ticks;
    Ticks marked_end = earliest_ticks;
    Bytes latest_block;
    BlockScanner scanner(*window, header_);
    constexpr size_t last_bytes = size_t{4} << 20;
    const size_t size = window->ahead(0).size();
    if (header_.dialect != Dialect::v6 && size > last_bytes) window->advance(size - last_bytes);
    while (const std::optional<Block> block = scanner.next()) {
      window->release_pages(block->end);
      if (block->kind == BlockKind::sequence_point && header_.trace.traits.marks_its_end)
        marked_end = std::max(marked_end, ByteReader(block->content).i64());
      if (block->kind != BlockKind::events) continue;
      const std::optional<TickRange> range = RecordCursor(block->content, header_.dialect).declared_range();
      if (!range) return std::nullopt;
      if (range->last < declared_last) continue;
      declared_last = range->last;
      latest_block = block->content;
    }
    RecordCursor cursor(latest_block, header_.dialect);
    Ticks last = earliest_ticks;
    while (cursor.next()) last = std::max(last, cursor.header().ticks);
    if (!cursor.ok() || last != declared_last) return std::nullopt;
    return header_.trace.clock.to_ms(std::max(last, marked_end));
  }

 private:
  std::unique_ptr<input::Input> input_;
  FileHeader header_;
};

}  // namespace

std::unique_ptr<EventSource> open(input::Input input) {
  return std::make_unique<NettraceSource>(std::move(input));
}

}  // namespace pvanalyze::nettrace
