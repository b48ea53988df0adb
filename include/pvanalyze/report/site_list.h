// The call sites that `--stacks` shows under a row: its heaviest stacks, innermost frame first.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/report/json.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {

// The first line follows `lead`. Without `--wide` a deep stack is cut short, but not before the
// application's first frame.
void print_frames(TextWriter& text, const std::vector<Frame>& frames, std::string_view lead);

// A list of their full names.
Json frames_json(const std::vector<Frame>& frames);

// For each frame its `file` and `line`, or null.
Json lines_json(const std::vector<Frame>& frames);

class SiteList {
 public:
  SiteList(CallSites& sites, Unit unit, RuntimeFrames runtime_frames, const ProfileOptions& options = {})
      : sites_(sites), builder_(sites.code(), unit, runtime_frames, options) {}

  bool has_lines() const { return sites_.code().lines() != nullptr; }

  // `weight_key` is the JSON key of each site's weight.
  Json to_json(const std::vector<OriginWeight>& origins, const std::string& weight_key);
  void print(TextWriter& text, const std::vector<OriginWeight>& origins, size_t indent);

  // Empty if the options reject the stack.
  std::vector<Frame> frames_of(const Origin& origin);
  std::vector<Frame> frames_of(const RecordedStack& stack);

 private:
  struct Site {
    PathId path;
    Weight weight;
    double percent;
  };

  std::vector<Site> heaviest(const std::vector<OriginWeight>& origins, size_t count);
  std::vector<Frame> frames_along(PathId path);

  CallSites& sites_;
  ProfileBuilder builder_;
};

}  // namespace pvanalyze
