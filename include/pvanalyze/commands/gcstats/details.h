// What `gcstats --details` adds, in JSON and in text.
#pragma once

#include "pvanalyze/analysis/gc/gc_summary.h"
#include "pvanalyze/analysis/processes/processes.h"
#include "pvanalyze/report/result_document.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {

Json gc_detail_keys(const GcSummary& summary);
TableHeaders gc_summary_detail_headers();

Json gc_detail_keys(const Gc& gc);
TableHeaders single_gc_detail_headers();

void print_gc_details(TextWriter& text, const GcSummary& summary, const Process& process);

}  // namespace pvanalyze
