#include "pvanalyze/commands/registry.h"

namespace pvanalyze {

Commands registered_commands() {
  Commands commands;
  for (const auto make : {make_summary,  make_info,       make_gcstats,    make_datas,    make_alloc,
                          make_heap,     make_cpustacks,  make_calltree,   make_jitstats, make_il,
                          make_asm,      make_exceptions, make_contention, make_requests, make_threadpool,
                          make_counters, make_io,         make_events,     make_timeline, make_snapshot,
                          make_diff,     make_ps,         make_collect,    make_monitor,  make_clean}) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace pvanalyze
