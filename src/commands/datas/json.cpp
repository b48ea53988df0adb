#include "json.h"

#include <fmt/format.h>

#include "pvanalyze/base/units.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

Json tuning_keys(const TuningEvent& tuning) {
  return {{"newHeapCount", tuning.new_heap_count},
          {"maxHeapCount", or_null(tuning.max_heap_count)},
          {"minHeapCount", or_null(tuning.min_heap_count)},
          {"gcIndex", tuning.gc_index},
          {"totalSohStableSize", or_null(tuning.soh_stable_size)},
          {"medianThroughputCostPercent", single_precision(tuning.median_tcp)},
          {"tcpToConsider", single_precision(tuning.tcp_to_consider)},
          {"currentAccumulation", single_precision(tuning.accumulation)},
          {"recordedTcpCount", or_null(tuning.recorded_tcp_count)},
          {"recordedTcpSlope", single_precision(tuning.recorded_tcp_slope)},
          {"numGcsSinceLastChange", or_null(tuning.gcs_since_change)},
          {"aggFactor", or_null(tuning.aggressiveness)},
          {"changeDecision", or_null(tuning.decision)},
          {"adjReason", or_null(tuning.adjustment_reasons)},
          {"hcChangeFreqFactor", or_null(tuning.frequency_factor)},
          {"hcFreqReason", or_null(tuning.frequency_reasons)},
          {"adjMetric", or_null(tuning.adjusted)},
          {"smoothedMedianThroughputCostPercent", single_precision(tuning.smoothed_median_tcp)},
          {"changeDecisionText", or_null(decision_in_words(tuning))},
          {"adjReasonText", or_null(reasons_in_words(tuning))},
          {"hcFreqReasonText", or_null(spacing_in_words(tuning))},
          {"adjMetricText", or_null(adjustment_in_words(tuning))}};
}

Json sample_keys(const SampleEvent& sample) {
  return {{"gcIndex", sample.gc_index},
          {"elapsedBetweenGcsUs", sample.elapsed_us},
          {"gcPauseTimeUs", sample.pause_us},
          {"sohMslWaitTimeUs", or_null(sample.soh_lock_wait_us)},
          {"uohMslWaitTimeUs", or_null(sample.uoh_lock_wait_us)},
          {"totalSohStableSize", or_null(sample.soh_stable_size)},
          {"gen0BudgetPerHeap", or_null(sample.gen0_budget)},
          {"throughputCostPercent", sample.tcp},
          {"mslWaitTimeUs", sample.total_lock_wait_us()}};
}

Json gen2_tuning_keys(const Gen2TuningEvent& tuning) {
  Json keys{{"newHeapCount", tuning.new_heap_count},
            {"gcIndex", tuning.gc_index},
            {"medianGen2Tcp", single_precision(tuning.median_tcp)},
            {"numGen2sSinceLastChange", tuning.gen2s_since_change}};
  for (size_t i = 0; i < tuning.ages.size(); ++i) {
    keys[fmt::format("gen2Sample{}Age", i)] = tuning.ages[i];
    keys[fmt::format("gen2Sample{}Percent", i)] = single_precision(tuning.percents[i]);
  }
  return keys;
}

template <class Event>
Json datas_list(const std::vector<Event>& events, const Clock& clock, Json (*members_of)(const Event&)) {
  return array_of(events, [&](const Event& event) {
    Json json{{"timeStamp", local_time_json(clock.to_wall_time(event.ticks))}, {"version", event.version}};
    json.update(members_of(event));
    json["timeMs"] = event.time_ms_rounded_down();
    return json;
  });
}

Json overview_json(const DatasLog& log) {
  const std::optional<DatasOverview> overview = overview_of(log);
  if (!overview) return nullptr;
  return {{"tuningEventCount", log.tunings.size()},
          {"sampleCount", log.samples.size()},
          {"fullGCTuningCount", log.gen2_tunings.size()},
          {"minHeapCount", or_null(overview->min_heap_count)},
          {"maxHeapCount", or_null(overview->max_heap_count)},
          {"heapCountChanges", overview->heap_count_changes},
          {"meanThroughputCostPercent", rounded(overview->mean_tcp, 3)},
          {"maxThroughputCostPercent", rounded(overview->max_tcp, 3)},
          {"meanGen0BudgetMB", rounded(to_mb(overview->mean_gen0_budget), 3)},
          {"meanSohStableSizeMB", rounded(to_mb(overview->mean_soh_stable_size), 3)}};
}

}  // namespace

Json datas_keys(const DatasLog& log, const DatasLog& whole_log, const Clock& clock) {
  return {{"tuningEvents", datas_list(log.tunings, clock, tuning_keys)},
          {"sampleEvents", datas_list(log.samples, clock, sample_keys)},
          {"fullGCTuningEvents", datas_list(log.gen2_tunings, clock, gen2_tuning_keys)},
          {"overview", overview_json(whole_log)}};
}

TableHeaders datas_headers(const Clock& clock) {
  const auto header = [](const Json& list) { return nested_keys({"processId"}, keys_of(list.front())); };
  return {
      {"tuningEvents", header(datas_list(std::vector<TuningEvent>(1), clock, tuning_keys))},
      {"sampleEvents", header(datas_list(std::vector<SampleEvent>(1), clock, sample_keys))},
      {"fullGCTuningEvents", header(datas_list(std::vector<Gen2TuningEvent>(1), clock, gen2_tuning_keys))}};
}

}  // namespace pvanalyze
