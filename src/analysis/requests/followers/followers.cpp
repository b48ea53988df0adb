#include "followers.h"

namespace pvanalyze {

std::optional<Token> token_in(const Event& event, const libraries::DiagnosticEvent& diagnostic,
                              EventPair pair, std::string_view key) {
  const std::optional<std::string> text = diagnostic.argument(key);
  if (!text || text->empty()) return std::nullopt;
  return Token(event.process, pair, as_bytes(*text));
}

const OpenActivityPtr& LayeredStarts::start(const Event& event, EventPair pair,
                                            const std::optional<Token>& token) {
  Latest& latest = latest_[event.thread_key()];
  const bool is_open = latest.opened && latest.opened->is_open();
  if (!is_open || latest.pair >= pair) {
    if (is_open && !latest.opened->can_be_stopped()) ledger_.report(latest.opened);
    latest.opened = ledger_.start(event, kind_, pair);
  }
  latest.pair = pair;
  if (token) ledger_.add_token(latest.opened, *token);
  return latest.opened;
}

}  // namespace pvanalyze
