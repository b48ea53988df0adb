#include "pvanalyze/export/folded.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "pvanalyze/base/numbers.h"
#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {

void write_folded(Output& out, const Profile& profile) {
  std::vector<std::string> names;
  for (size_t frame = 0; frame < profile.frame_count(); ++frame) {
    const FrameName& named = profile.frame(static_cast<FrameId>(frame)).name;
    std::string& name = names.emplace_back(printable(out.masked(named.full() + named.line_suffix())));
    std::replace(name.begin(), name.end(), ';', ':');
  }
  const double scale = profile.unit() == Unit::milliseconds ? 1000 : 1;
  for (const WeightedStack& stack : top_stacks(profile)) {
    std::string_view separator;
    for (const FrameId frame : stack.frames) {
      out.write(std::exchange(separator, ";"));
      out.write(names[index_of(frame)]);
    }
    out.print(" {}\n", round_to_integer(stack.weight.amount * scale));
  }
}

}  // namespace pvanalyze
