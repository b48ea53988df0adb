// One reading of a trace, in each of its two families of formats.
#pragma once

#include "pvanalyze/sources/nettrace/file_header.h"
#include "pvanalyze/trace/event_feed.h"

namespace pvanalyze::nettrace {

// Frees the memory behind a pass, and tells how far it has come.
inline void mark_progress(input::ByteWindow& window, uint64_t offset, const ReadOptions& options) {
  window.release_pages(offset);
  const std::optional<double> share = window.share_done(offset);
  if (share && options.progress) options.progress(*share);
}

PassReport read_nettrace(input::ByteWindow& window, const FileHeader& header, EventFeed feed,
                         const ReadOptions& options);

PassReport read_netperf(input::ByteWindow& window, const FileHeader& header, EventFeed feed,
                        const ReadOptions& options);

}  // namespace pvanalyze::nettrace
