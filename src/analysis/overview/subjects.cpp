#include "pvanalyze/analysis/overview/subjects.h"

#include "pvanalyze/analysis/counters/counters_subject.h"
#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/analysis/exceptions/exceptions_subject.h"
#include "pvanalyze/analysis/gc/gc_subject.h"
#include "pvanalyze/analysis/heap/heap_subject.h"
#include "pvanalyze/analysis/io/io_subject.h"
#include "pvanalyze/analysis/jit/jit_subject.h"
#include "pvanalyze/analysis/locks/locks_subject.h"
#include "pvanalyze/analysis/memory/allocations_subject.h"
#include "pvanalyze/analysis/overview/events_subject.h"
#include "pvanalyze/analysis/requests/requests_subject.h"
#include "pvanalyze/analysis/thread_pool/thread_pool_subject.h"

namespace pvanalyze {
namespace {

const std::vector<Subject>& subject_table() {
  // clang-format off
  static const std::vector<Subject> table{
      gc_subject(),
      datas_subject(),
      cpu_subject(),
      exceptions_subject(),
      allocations_subject(),
      jit_subject(),
      locks_subject(),
      requests_subject(),
      thread_pool_subject(),
      counters_subject(),
      heap_subject(),
      io_subject(),
      events_subject(),
  };
  // clang-format on
  return table;
}

template <class Row>
std::vector<Row> rows_of_all_subjects(std::vector<Row> Subject::*rows) {
  std::vector<Row> all;
  for (const Subject& subject : subject_table())
    all.insert(all.end(), (subject.*rows).begin(), (subject.*rows).end());
  return all;
}

}  // namespace

const std::vector<const Subject*>& all_subjects() {
  static const std::vector<const Subject*> subjects = [] {
    std::vector<const Subject*> all;
    for (const Subject& subject : subject_table()) all.push_back(&subject);
    return all;
  }();
  return subjects;
}

const std::vector<Metric>& all_metrics() {
  static const std::vector<Metric> metrics = rows_of_all_subjects(&Subject::metrics);
  return metrics;
}

const std::vector<StackSource>& all_stack_sources() {
  static const std::vector<StackSource> sources = rows_of_all_subjects(&Subject::stack_sources);
  return sources;
}

}  // namespace pvanalyze
