// Finds the passwords, tokens and keys in a text, so that a report can be passed around.
//
// Commands need not call this. Every writer of a result masks what goes through it, as its Output says, and
// so do the messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pvanalyze {

enum class Secrets : uint8_t { masked, shown };

// Puts "***" for each secret that is known by its place or its form: in `Password=x;`, `--api-key x`,
// `https://user:x@host/x?sig=x`, `GET /reset/x` or `Bearer x`. Doing it twice changes nothing more.
std::string mask_secrets(std::string_view text);

// For the path of a URL that stands alone, and so could not be told from that of a file.
std::string mask_secrets_in_url_path(std::string_view path);

// Whether it is long and made of no words, as keys, hashes and GUIDs are.
bool looks_like_token(std::string_view word);

}  // namespace pvanalyze
