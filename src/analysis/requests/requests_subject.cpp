#include "pvanalyze/analysis/requests/requests_subject.h"

#include "pvanalyze/analysis/requests/await_stacks.h"
#include "pvanalyze/analysis/requests/request_metrics.h"
#include "pvanalyze/analysis/requests/requests_lane.h"
#include "pvanalyze/analysis/requests/requests_part.h"
#include "pvanalyze/analysis/requests/requests_time_axis.h"
#include "pvanalyze/schema/libraries/library_view.h"

namespace pvanalyze {

Subject requests_subject() {
  return {.topic = &topics::requests,
          .commands = {"requests"},
          .profiles = {"requests"},
          .join = join_survey<RequestsPart>,
          .metrics = request_metrics(),
          .breakdowns = {mean_time_by_endpoint()},
          .lane = requests_lane(),
          .stack_sources = {await_stack_source()},
          .time_axis = requests_on_time_axis,
          .signs = {{{std::string(libraries::hosting_provider), 0, 4},
                     {std::string(libraries::kestrel_provider), 0, 4}}},
          .is_rare = true};
}

}  // namespace pvanalyze
