// Chooses the trace in a zip file, and reads it as a stream.
#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "archives.h"
#include "companions.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/sources/formats.h"
#include "zip_archive.h"

namespace pvanalyze::input {
namespace {

class ZipEntryStream final : public ByteStream {
 public:
  ZipEntryStream(Layer layer, ZipEntry entry)
      : layer_(std::move(layer)), entry_(std::move(entry)), zip_(*layer_.archive->whole()) {
    zip_.open(entry_);
  }

  size_t read(std::span<uint8_t> buffer) override {
    if (ended_) return 0;
    const size_t size = zip_.read(buffer);
    ended_ = size < buffer.size();
    layer_.limit->check(unpacked_bytes_ += size);
    if (ended_ && unpacked_bytes_ < entry_.size) layer_.faults->is_corrupt = true;
    if (ended_ && !zip_.close()) {
      throw InputError(
          fmt::format("the checksum of '{}' in this zip file is wrong; get a new copy, or to use it anyway "
                      "pipe it through 'unzip -p'",
                      entry_.name));
    }
    return size;
  }

  std::optional<double> share_done() const override {
    return static_cast<double>(unpacked_bytes_) / static_cast<double>(std::max<uint64_t>(entry_.size, 1));
  }

 private:
  Layer layer_;
  ZipEntry entry_;
  ZipArchive zip_;
  uint64_t unpacked_bytes_ = 0;
  bool ended_ = false;
};

std::vector<std::string> numbered_list(const std::vector<ZipEntry>& entries) {
  constexpr size_t most_listed = 50;
  std::vector<std::string> list;
  for (size_t i = 0; i < std::min(entries.size(), most_listed); ++i) {
    list.push_back(fmt::format("{}  {}", i + 1, entries[i].name));
  }
  if (entries.size() > most_listed) list.push_back(fmt::format("and {} more", entries.size() - most_listed));
  return list;
}

[[noreturn]] void refuse_without_trace(const std::vector<ZipEntry>& entries) {
  for (const ZipEntry& entry : entries) {
    if (!entry.readable) refuse_unreadable(entry);
  }
  throw InputError(fmt::format("it is a zip file with no {} file in it; it holds:", extension_list()),
                   numbered_list(entries));
}

// The whole name, else the number in the list, else a part of the name that only one has.
const ZipEntry* find_entry(const std::vector<ZipEntry>& traces, const std::string& wanted) {
  const auto exact =
      std::find_if(traces.begin(), traces.end(), [&](const auto& e) { return e.name == wanted; });
  if (exact != traces.end()) return &*exact;
  std::vector<const ZipEntry*> partial;
  for (size_t i = 0; i < traces.size(); ++i) {
    if (wanted == std::to_string(i + 1)) return &traces[i];
    if (contains_ignoring_case(traces[i].name, wanted)) partial.push_back(&traces[i]);
  }
  return partial.size() == 1 ? partial.front() : nullptr;
}

Input entry_input(const Layer& layer, const ZipEntry& entry) {
  const Input::Reopen open = [layer, entry] { return std::make_unique<ZipEntryStream>(layer, entry); };
  return Input(open(), open);
}

std::vector<ZipEntry> without_companions(const std::vector<ZipEntry>& traces) {
  constexpr size_t most_compared = 1000;
  std::vector<ZipEntry> mains = traces;
  if (traces.size() > most_compared) return mains;
  for (const ZipEntry& main : traces) {
    std::erase_if(mains, [&main](const ZipEntry& other) { return is_companion_of(main.name, other.name); });
  }
  return mains;
}

// A .diagsession says which of its files is the trace. Empty for any other zip.
std::string listed_entry(const Layer& layer, const std::vector<ZipEntry>& entries) {
  const auto metadata = std::find_if(entries.begin(), entries.end(),
                                     [](const ZipEntry& entry) { return entry.name == "metadata.xml"; });
  if (metadata == entries.end() || !metadata->readable) return {};
  return etl_name_in_diagsession(entry_input(layer, *metadata).whole()->bytes());
}

Input with_companions(const Layer& layer, const ZipEntry& main, const std::vector<ZipEntry>& traces) {
  Input input = entry_input(layer, main);
  uint64_t unpacked_bytes = 0;
  for (const ZipEntry& other : traces) {
    if (!is_companion_of(main.name, other.name)) continue;
    check_companion_count(input.companions.size() + 1);
    input.companions.push_back(entry_input(layer, other).whole());
    layer.limit->check(unpacked_bytes += input.companions.back()->bytes().size());
  }
  return input;
}

}  // namespace

Input unpack_zip(const Layer& layer, const std::string& entry) {
  const std::shared_ptr<const Storage> archive = layer.archive->whole();
  if (layer.is_outermost) layer.limit->allow_for(archive->bytes().size());
  ZipArchive zip(*archive);
  const std::vector<ZipEntry> entries = zip.entries();
  std::vector<ZipEntry> traces = entries;
  std::erase_if(traces, [](const ZipEntry& candidate) { return !candidate.is_trace; });
  if (traces.empty()) refuse_without_trace(entries);

  const std::vector<ZipEntry> mains = without_companions(traces);
  const ZipEntry* chosen = find_entry(mains, entry);
  if (chosen == nullptr && entry.empty()) chosen = find_entry(mains, listed_entry(layer, entries));
  if (chosen == nullptr && !entry.empty()) chosen = find_entry(traces, entry);
  if (chosen == nullptr) {
    const std::string problem = entry.empty()
                                    ? fmt::format("it is a zip file with {} traces", mains.size())
                                    : fmt::format("'{}' names no single trace in this zip file", entry);
    throw InputError(problem + "; choose one with --entry NAME or --entry NUMBER:", numbered_list(mains));
  }
  return with_companions(layer, *chosen, traces);
}

}  // namespace pvanalyze::input
