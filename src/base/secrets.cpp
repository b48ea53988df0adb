#include "pvanalyze/base/secrets.h"

#include <algorithm>
#include <initializer_list>

#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace secrets {
namespace {

using Words = std::initializer_list<std::string_view>;

constexpr std::string_view mask = "***";
constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view quotes = "\"'";

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_of_name(char c) {
  return is_lower(c) || is_upper(c) || is_digit(c) || c == '_' || c == '-' || c == '.';
}

bool is_among(char c, std::string_view characters) {
  return characters.find(c) != std::string_view::npos;
}

bool is_among(std::string_view word, Words words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool ends_in(std::string_view name, Words ends) {
  return std::any_of(ends.begin(), ends.end(), [name](std::string_view end) { return name.ends_with(end); });
}

template <class Test>
std::string_view start_while(std::string_view text, Test test) {
  return {text.begin(), std::find_if_not(text.begin(), text.end(), test)};
}

std::string_view start_before(std::string_view text, std::string_view stops) {
  return text.substr(0, text.find_first_of(stops));
}

bool is_word(std::string_view letters) {
  constexpr size_t longest = 20;
  return letters.size() >= 3 && letters.size() <= longest &&
         letters.find_first_of("aeiouyAEIOUY") != std::string_view::npos;
}

// Names and slugs are mostly words, such as "Order" or "items", and seldom change between letters and digits.
bool looks_random(std::string_view text) {
  constexpr size_t most_changes_in_a_name = 3;
  size_t changes = 0;
  size_t in_words = 0;
  size_t in_all = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t capital = is_upper(text[at]) ? 1 : 0;
    const size_t small = start_while(text.substr(at + capital), is_lower).size();
    const size_t size = std::max<size_t>(capital + small, 1);
    if (is_word(text.substr(at, size)) || static_cast<uint8_t>(text[at]) >= 0x80) in_words += size;
    if (!is_among(text[at], "-_.")) in_all += size;
    if (at > 0 && is_digit(text[at]) != is_digit(text[at - 1]) && !is_among(text[at], "-_.") &&
        !is_among(text[at - 1], "-_."))
      ++changes;
    at += size;
  }
  return changes > most_changes_in_a_name || 2 * in_words < in_all;
}

// Those that their issuer marks: JSON web tokens, and keys of GitHub, GitLab, Slack, Stripe, OpenAI, AWS and
// Google.
bool is_marked_token(std::string_view word) {
  constexpr size_t shortest = 20;
  const auto begins_it = [word](std::string_view mark) { return word.starts_with(mark); };
  const Words marks = {"eyJ",   "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-",
                       "xoxp-", "sk_",  "sk-",  "AKIA", "ASIA",        "AIza"};
  return word.size() >= shortest && std::any_of(marks.begin(), marks.end(), begins_it) && looks_random(word);
}

// Such as "PGPASSWORD", "--api-key" or "Jwt.SigningKey". The end of a name says what it is.
bool names_a_secret(std::string_view name) {
  std::string letters = fold_case(name);
  std::erase_if(letters, [](char c) { return !is_lower(c); });
  if (ends_in(letters, {"publickeytoken", "publickey", "routingkey", "partitionkey", "cachekey"}))
    return false;
  if (ends_in(letters, {"password", "passwd", "pwd", "passphrase", "secret", "token", "apikey", "accesskey",
                        "signature", "credential", "credentials", "authorization", "cookie"}))
    return true;

  // These are too short to count at the end of a longer word, as in "bypass".
  size_t last_word = name.find_last_of("-_.") + 1;
  for (size_t at = last_word + 1; at < name.size(); ++at) {
    if (is_upper(name[at]) && is_lower(name[at - 1])) last_word = at;
  }
  return is_among(fold_case(name.substr(last_word)), {"key", "pass", "pw", "pat", "sig", "auth"});
}

// What follows an opening quote or brace, up to the closing one. In connection strings a doubled one, and in
// JSON one after a backslash, stands for itself.
std::string_view quoted_value(std::string_view text, char closer) {
  size_t end = text.find(closer);
  while (end < text.size() - 1) {
    const bool is_doubled = text[end + 1] == closer;
    const bool is_escaped = end > 0 && text[end - 1] == '\\' && !is_among(text[end + 1], ",}; ");
    if (!is_doubled && !is_escaped) break;
    end = text.find(closer, end + (is_doubled ? 2 : 1));
  }
  return text.substr(0, end);
}

// Up to a blank, or to the next pair of a list such as "a=1,b=2". In a connection string, which has
// semicolons, a value may hold blanks.
std::string_view unquoted_value(std::string_view text, bool follows_semicolon) {
  constexpr size_t longest_with_blanks = 128;
  const std::string_view near = text.substr(0, longest_with_blanks);
  const size_t stop = near.find_first_of(follows_semicolon ? ";\"\n" : ";\n");
  const bool may_hold_blanks = stop != std::string_view::npos && near.find(" -") > stop;
  const auto starts_pair = [](std::string_view rest) {
    return rest.substr(start_while(rest, is_of_name).size()).starts_with('=');
  };
  size_t end = 0;
  for (; end < text.size(); ++end) {
    if (may_hold_blanks ? end == stop : is_among(text[end], blanks)) break;
    if (is_among(text[end], ",;&") && starts_pair(text.substr(end + 1))) break;
  }
  while (end > 0 && is_among(text[end - 1], "\"',")) --end;
  return text.substr(0, end);
}

// Reads a text once, name by name, and looks at what follows each.
class Masker {
 public:
  explicit Masker(std::string_view text) : text_(text), rest_(text) {}

  std::string mask_text() {
    while (!rest_.empty()) {
      if (is_of_name(rest_.front())) {
        read_name();
      } else {
        if (is_among(rest_.front(), blanks)) is_in_option_ = false;
        rest_.remove_prefix(1);
      }
    }
    return result_.append(text_.substr(copied_));
  }

  std::string mask_url_path() {
    read_path();
    return mask_text();
  }

 private:
  size_t position() const { return text_.size() - rest_.size(); }

  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  void take_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  // `secret` is the start of the rest. What is masked already, or is a placeholder in SQL, stays.
  void hide(std::string_view secret) {
    if (take(mask)) return;
    if (secret.find_first_not_of("?*.)") != std::string_view::npos) {
      result_.append(text_.substr(copied_, position() - copied_)).append(mask);
      copied_ = position() + secret.size();
    }
    rest_.remove_prefix(secret.size());
  }

  void read_name() {
    const std::string_view name = start_while(rest_, is_of_name);
    if (is_marked_token(name)) return hide(name);
    const std::string_view before = text_.substr(0, position());
    const bool starts_word = before.empty() || is_among(before.back(), " \t\r\n\"'");
    if (starts_word && name.starts_with('-')) is_in_option_ = true;
    rest_.remove_prefix(name.size());

    if (take("://")) return read_url();
    if (take_up_to_url_path(name, before)) return read_path();
    if (rest_.starts_with(' ') && read_after_keyword(name)) return;
    if (rest_.empty() || !is_among(rest_.front(), "=: \\\"'")) return;
    if (rest_.starts_with('=') && !before.empty() && is_among(before.back(), "?&"))
      return read_parameter(name);
    const std::string_view after_name = rest_;
    if (take_separator(name, before) && names_a_secret(name)) return read_value(before);
    rest_ = after_name;
  }

  // Without a scheme, a URL's path is known by a host, a port or a tag before it.
  bool take_up_to_url_path(std::string_view name, std::string_view before) {
    if (rest_.starts_with('/')) {
      const bool is_port = before.ends_with(':') && std::all_of(name.begin(), name.end(), is_digit);
      return is_port || (!before.ends_with('/') && ends_in(name, {".com", ".net", ".org", ".io"}));
    }
    return rest_.starts_with("=/") && !is_in_option_ &&
           ends_in(name, {"path", "route", "endpoint", "target", "url", "uri"}) && take("=");
  }

  bool read_after_keyword(std::string_view word) {
    if (rest_.starts_with(" /") &&
        is_among(word, {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})) {
      take(" ");
      read_path();
      return true;
    }
    if (!is_among(word, {"Bearer", "bearer", "Basic"})) return false;
    constexpr size_t shortest_credentials = 8;
    take(" ");
    const std::string_view credentials = start_before(rest_, " \t\r\n\"',;");
    if (credentials.size() >= shortest_credentials && looks_random(credentials)) hide(credentials);
    return true;
  }

  // Whether a value of the name follows. Blanks and colons follow names in all sorts of text, so they count
  // only with another sign of that.
  bool take_separator(std::string_view name, std::string_view before) {
    if (take("=")) return !rest_.starts_with('=');
    if (take("\":") || take("\\\":") || take("':")) {
      take_spaces();
      return !rest_.empty() && is_among(rest_.front(), "\\\"'");
    }
    if (take(" =")) {
      take_spaces();
      return before.ends_with(';') || before.ends_with("; ") || rest_.starts_with('\'');
    }
    if (take(": ")) {
      const bool is_password = equals_ignoring_case(name, "password");
      return !before.ends_with('/') && (is_password || looks_like_token(start_before(rest_, blanks)));
    }
    if (take(":")) {  // In "--Secret:Name=x" it joins the parts of a name.
      const bool is_switch = name.starts_with('-') || before.ends_with(" /");
      return is_switch && !rest_.substr(start_while(rest_, is_of_name).size()).starts_with('=');
    }
    return is_in_option_ && take(" ") && !rest_.starts_with('-');
  }

  void read_value(std::string_view before_name) {
    if (rest_.starts_with("\\\"")) take("\\");
    const char opener = rest_.empty() ? ' ' : rest_.front();
    const bool is_quoted = is_among(opener, quotes) || opener == '{';
    if (is_quoted) rest_.remove_prefix(1);
    if (is_quoted && rest_.starts_with(opener)) return;
    if (!take("Bearer ")) take("Basic ");
    hide(is_quoted ? quoted_value(rest_, opener == '{' ? '}' : opener)
                   : unquoted_value(rest_, before_name.ends_with(';')));
  }

  void read_parameter(std::string_view name) {
    take("=");
    const std::string_view value = start_before(rest_, " \t\r\n\"'&#");
    if (names_a_secret(name) || name == "code" || looks_like_token(value)) hide(value);
  }

  // After "://". A user without a password is a token. A password may hold a slash, though it should not.
  void read_url() {
    std::string_view authority = start_before(rest_, " \t\r\n\"/?#");
    const size_t colon = authority.find(':');
    const std::string_view port = colon == std::string_view::npos ? "" : authority.substr(colon + 1);
    if (!port.empty() && !is_digit(port.front()) && !authority.starts_with('[') &&
        !is_among('@', authority)) {
      constexpr size_t longest_user_part = 256;
      authority = start_before(rest_.substr(0, longest_user_part), blanks);
    }
    if (const size_t at = authority.rfind('@'); at != std::string_view::npos) {
      const size_t password = colon < at ? colon + 1 : 0;
      rest_.remove_prefix(password);
      hide(rest_.substr(0, at - password));
    }
    rest_.remove_prefix(start_before(rest_, " \t\r\n\"'/?#;,").size());
    read_path();
  }

  void read_path() {
    while (take("/")) {
      const std::string_view segment = start_before(rest_, " \t\r\n\"'/?#;,)<>");
      if (looks_like_token(segment) && !segment.starts_with('{')) {
        hide(segment);
      } else if (is_among('=', segment) || segment.ends_with(':')) {
        return;  // It may be a name with a value, or begin another URL.
      } else {
        rest_.remove_prefix(segment.size());
      }
    }
  }

  std::string_view text_;
  std::string_view rest_;
  std::string result_;
  size_t copied_ = 0;          // of the text, into the result
  bool is_in_option_ = false;  // the current word began with a dash
};

}  // namespace
}  // namespace secrets

std::string mask_secrets(std::string_view text) {
  return secrets::Masker(text).mask_text();
}

std::string mask_secrets_in_url_path(std::string_view path) {
  return secrets::Masker(path).mask_url_path();
}

bool looks_like_token(std::string_view word) {
  constexpr size_t shortest = 16;
  return word.size() >= shortest && secrets::looks_random(word);
}

}  // namespace pvanalyze
