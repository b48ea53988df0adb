// One function for each command. It is defined in the file of the command's name, under src/commands.
#pragma once

#include "pvanalyze/commands/framework/command.h"

namespace pvanalyze {

std::unique_ptr<Command> make_summary();
std::unique_ptr<Command> make_info();
std::unique_ptr<Command> make_gcstats();
std::unique_ptr<Command> make_datas();
std::unique_ptr<Command> make_alloc();
std::unique_ptr<Command> make_heap();
std::unique_ptr<Command> make_cpustacks();
std::unique_ptr<Command> make_calltree();
std::unique_ptr<Command> make_jitstats();
std::unique_ptr<Command> make_il();
std::unique_ptr<Command> make_asm();
std::unique_ptr<Command> make_exceptions();
std::unique_ptr<Command> make_contention();
std::unique_ptr<Command> make_requests();
std::unique_ptr<Command> make_threadpool();
std::unique_ptr<Command> make_counters();
std::unique_ptr<Command> make_io();
std::unique_ptr<Command> make_events();
std::unique_ptr<Command> make_timeline();
std::unique_ptr<Command> make_snapshot();
std::unique_ptr<Command> make_diff();
std::unique_ptr<Command> make_clean();
std::unique_ptr<Command> make_ps();
std::unique_ptr<Command> make_collect();
std::unique_ptr<Command> make_monitor();

}  // namespace pvanalyze
