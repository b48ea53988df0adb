// What ASP.NET Core says of the requests that it serves, and HttpClient of those that it sends.
#pragma once

#include <optional>

#include "pvanalyze/schema/libraries/library_view.h"

namespace pvanalyze::libraries {

struct HostRequestStart : LibraryView<HostRequestStart> {
  static constexpr std::string_view provider = hosting_provider;
  static constexpr std::string_view event_name = "Request/Start";

  Text method;
  Text path;

  void fields(auto& field) {
    field("method", method);
    field("path", path);
  }
};

struct HostRequestStop : LibraryView<HostRequestStop> {
  static constexpr std::string_view provider = hosting_provider;
  static constexpr std::string_view event_name = "Request/Stop";
};

struct HostUnhandledException : LibraryView<HostUnhandledException> {
  static constexpr std::string_view provider = hosting_provider;
  static constexpr std::string_view event_name = "UnhandledException";
};

// The server's own account of the same requests. Its two events can be paired without activity ids.
template <class Struct>
struct KestrelRequest : LibraryView<Struct> {
  static constexpr std::string_view provider = kestrel_provider;

  Text request_id;
  Text path;
  Text method;

  void fields(auto& field) {
    field("requestId", request_id);
    field("path", path);
    field("method", method);
  }
};

struct KestrelRequestStart : KestrelRequest<KestrelRequestStart> {
  static constexpr std::string_view event_name = "Request/Start";
};

struct KestrelRequestStop : KestrelRequest<KestrelRequestStop> {
  static constexpr std::string_view event_name = "Request/Stop";
};

// The routing middleware logs "Executing endpoint 'HTTP: GET /bills/{id} => Bill'".
struct LogMessage : LibraryView<LogMessage> {
  static constexpr std::string_view provider = logging_provider;
  static constexpr std::string_view event_name = "FormattedMessage";

  std::optional<Text> name;
  Text message;

  void fields(auto& field) {
    field("EventName", name);
    field("FormattedMessage", message);
  }
};

// It does not tell the method.
struct HttpCallStart : LibraryView<HttpCallStart> {
  static constexpr std::string_view provider = http_provider;
  static constexpr std::string_view event_name = "Request/Start";

  Text scheme;
  Text host;
  int32_t port;
  Text path_and_query;
  std::optional<uint32_t> major_version;

  void fields(auto& field) {
    field("scheme", scheme);
    field("host", host);
    field("port", port);
    field("pathAndQuery", path_and_query);
    field("versionMajor", major_version);
  }
};

struct HttpCallStop : LibraryView<HttpCallStop> {
  static constexpr std::string_view provider = http_provider;
  static constexpr std::string_view event_name = "Request/Stop";

  std::optional<int32_t> status;  // since .NET 8; -1 if no response came

  void fields(auto& field) { field("statusCode", status); }
};

struct HttpCallFailed : LibraryView<HttpCallFailed> {
  static constexpr std::string_view provider = http_provider;
  static constexpr std::string_view event_name = "RequestFailed";
};

// It has the id of the call for which the connection was made.
struct HttpConnected : LibraryView<HttpConnected> {
  static constexpr std::string_view provider = http_provider;
  static constexpr std::string_view event_name = "ConnectionEstablished";
};

// A call has got its connection, after waiting for a new one or for its turn.
struct HttpCallLeftQueue : LibraryView<HttpCallLeftQueue> {
  static constexpr std::string_view provider = http_provider;
  static constexpr std::string_view event_name = "RequestLeftQueue";

  double waited_ms;

  void fields(auto& field) { field("timeOnQueueMilliseconds", waited_ms); }
};

}  // namespace pvanalyze::libraries
