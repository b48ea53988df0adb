// The text that the start of a request or a call gives its activity.
//
// Most of a service's traffic goes to a few URLs, so what was made of recent payloads is remembered.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/base/hash.h"
#include "pvanalyze/schema/libraries/http_events.h"

namespace pvanalyze {

struct StartText {
  std::string path;      // never with its query
  std::string method;    // of a request
  std::string name;      // of a call
  bool is_grpc = false;  // a call seems to be, by its path and its version of HTTP
};

StartText request_text(std::string method, std::string path);
StartText call_text(std::string_view url);

// Like "/shop.Pricing/Quote".
bool is_grpc_method(std::string_view path);

// These use the room of one that is there.
void describe_start(const libraries::HostRequestStart& request, StartText& text);
void describe_start(const libraries::HttpCallStart& call, StartText& text);

// A view to subscribe to in the place of `Start`. The text lives as long as the payload.
template <class Start>
struct TextOf {
  const StartText* text = nullptr;

  class Reader {
   public:
    explicit Reader(clr::PayloadReader<Start> read) : read_(std::move(read)) {}

    bool operator()(Bytes payload, TextOf& out) {
      Recent& recent = recent_[Hash()(as_chars(payload)) % recent_count];
      out.text = &recent.text;
      if (recent.payload == as_chars(payload) && !payload.empty()) return true;
      Start start{};
      if (!read_(payload, start)) return false;
      recent.payload = as_chars(payload);
      for (std::string* const part : {&recent.text.path, &recent.text.method, &recent.text.name})
        part->clear();
      describe_start(start, recent.text);
      return true;
    }

   private:
    static constexpr size_t recent_count = 256;

    struct Recent {
      std::string payload;
      StartText text;
    };

    clr::PayloadReader<Start> read_;
    std::vector<Recent> recent_ = std::vector<Recent>(recent_count);
  };

  static std::optional<Reader> reader_for(const EventType& type) {
    auto read = Start::reader_for(type);
    return read ? std::optional<Reader>(std::move(*read)) : std::nullopt;
  }
};

}  // namespace pvanalyze
