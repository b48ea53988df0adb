// The table of rules. Each of these functions gives the rows of the file of its name.
#pragma once

#include <vector>

#include "pvanalyze/analysis/findings/finding.h"

namespace pvanalyze {

std::vector<Rule> await_rules();
std::vector<Rule> call_rules();
std::vector<Rule> cpu_rules();
std::vector<Rule> database_rules();
std::vector<Rule> exception_rules();
std::vector<Rule> gc_rules();
std::vector<Rule> hang_rules();
std::vector<Rule> jit_rules();
std::vector<Rule> leak_rules();
std::vector<Rule> limit_rules();
std::vector<Rule> lock_rules();
std::vector<Rule> memory_rules();
std::vector<Rule> recording_rules();
std::vector<Rule> request_rules();
std::vector<Rule> startup_rules();
std::vector<Rule> thread_pool_rules();

const std::vector<Rule>& all_rules();

}  // namespace pvanalyze
