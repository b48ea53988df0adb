#include "pvanalyze/analysis/requests/requests_topic.h"

#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "pvanalyze/schema/libraries/http_events.h"

namespace pvanalyze {
namespace {

// Each line of a filter names the arguments that it wants, after a "-". Without that, all of an event's are
// written, with headers and connection strings among them.

constexpr auto ef_core_filter = std::to_array<std::string_view>({
    "Command.CommandExecuting:-CommandId;Command.CommandText",
    "Command.CommandExecuted:-CommandId",
    "Command.CommandError:-CommandId",
    "Command.CommandCanceled:-CommandId",
    "Connection.ConnectionOpening:-ConnectionId",
    "Connection.ConnectionOpened:-ConnectionId",
    "Connection.ConnectionError:-ConnectionId",
    "Connection.ConnectionCanceled:-ConnectionId",
    "Connection.ConnectionClosed:-ConnectionId",
    "Connection.ConnectionDisposed:-ConnectionId",
});

constexpr auto sql_client_filter = std::to_array<std::string_view>({
    "WriteCommandBefore:-OperationId;Command.CommandText",
    "WriteCommandAfter:-OperationId",
    "WriteCommandError:-OperationId",
    "WriteConnectionOpenBefore:-OperationId",
    "WriteConnectionOpenAfter:-OperationId;ConnectionId",
    "WriteConnectionOpenError:-OperationId",
    "WriteConnectionCloseBefore:-ConnectionId",
});

}  // namespace

// In order: activity ids, awaits, and which thread is in which activity; requests; calls; the delay in the
// thread pool's queue; each request's status and route values; spans. The filter has "\n" as two characters.
//
// Listening to spans changes the sampling flag that a service sends on, but for those two lines together: the
// first samples nothing, and the second keeps a request sampled that came so.
constinit const Topic topics::requests{
    "requests",
    "request",
    "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0x1C019:5,"
    "System.Threading.Tasks.TplEventSource:0x40083:5,"
    "Microsoft.AspNetCore.Hosting:0x0:4,System.Net.Http:0x0:4,"
    "System.Diagnostics.Eventing.FrameworkEventSource:0x2:5,"
    "Microsoft-Diagnostics-DiagnosticSource:0x802:4:FilterAndPayloadSpecs=\""
    "Microsoft.AspNetCore/Microsoft.AspNetCore.Hosting.EndRequest:-httpContext.Request.Path;"
    "httpContext.Response.StatusCode;Route=httpContext.Request.RouteValues.*Enumerate\\n"
    "Microsoft.AspNetCore/Microsoft.AspNetCore.Hosting.UnhandledException:-httpContext.Request.Path;"
    "httpContext.Response.StatusCode;Route=httpContext.Request.RouteValues.*Enumerate\\n"
    "[AS]*/Stop-Record:-SpanId;ParentSpanId;Status;Ticks=Duration.Ticks;Tags=TagObjects.*Enumerate\\n"
    "[AS]Microsoft.AspNetCore/Stop-ParentRatioSampler(0.0):-SpanId\"",
    "Only `collect` adds the events of EF Core and SqlClient. For the activities of an EventSource of your "
    "own, add its name to the providers.",
    is_any_of<libraries::HostRequestStart, libraries::KestrelRequestStart, libraries::HttpCallStart>,
    "PerfView collect /ThreadTime /TplEvents=Default "
    "/Providers=*Microsoft.AspNetCore.Hosting,*System.Net.Http"};

std::string_view database_providers() {
  static const std::string providers = [] {
    std::vector<std::string> lines;
    lines.reserve(ef_core_filter.size());
    for (const std::string_view line : ef_core_filter)
      lines.push_back(
          fmt::format("Microsoft.EntityFrameworkCore/Microsoft.EntityFrameworkCore.Database.{}", line));
    for (const std::string_view library : {"Microsoft.Data.SqlClient", "System.Data.SqlClient"}) {
      for (const std::string_view line : sql_client_filter)
        lines.push_back(fmt::format("SqlClientDiagnosticListener/{}.{}", library, line));
    }
    return fmt::format(R"({}:0x802:4:FilterAndPayloadSpecs="{}")", libraries::diagnostic_source_provider,
                       fmt::join(lines, "\\n"));
  }();
  return providers;
}

}  // namespace pvanalyze
