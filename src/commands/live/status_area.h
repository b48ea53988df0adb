// A few lines on standard error that are drawn over again and again. They appear only on a terminal.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/commands/framework/console.h"
#include "pvanalyze/record/eventpipe/target.h"

namespace pvanalyze {

class StatusArea {
 public:
  static constexpr std::string_view erasing_text = "\x1b[J";

  explicit StatusArea(const Console& console) : console_(console) {}
  StatusArea(const StatusArea&) = delete;
  StatusArea& operator=(const StatusArea&) = delete;
  ~StatusArea() { erase(); }

  // Whether it is worth making the lines.
  bool is_due() const { return console_.err_is_terminal && record::now() >= next_drawing_; }

  void show(const std::vector<std::string>& lines);

  // Call it before writing anything else to the terminal.
  void erase();

 private:
  const Console& console_;
  record::Instant next_drawing_;
  bool is_visible_ = false;
};

}  // namespace pvanalyze
