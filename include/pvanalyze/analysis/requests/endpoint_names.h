// Turns the path of a request, such as /risk/7, into that of its endpoint, /risk/{id}.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pvanalyze {

// Cuts off a path's query and fragment, which may hold secrets, and bounds its length.
void make_plain(std::string& path);

std::string_view without_last_slash(std::string_view path);

// Puts the names of route values, given as "[id, 7],[tab, notes]", where their values stand in the path.
std::string route_from_values(std::string_view path, std::string_view route_values);

// From the log's "Executing endpoint 'HTTP: GET /bills/{id:int} => Bill'". Nothing for a controller.
std::optional<std::string> route_from_log(std::string_view message);

// Takes the segments that are numbers, GUIDs or long hexadecimal strings for an {id}.
void append_guessed_route(std::string& out, std::string_view path);

// Whether the two are equal, but for case and for the segments that are parameters in `route`.
bool fits_route(std::string_view name, std::string_view route);

}  // namespace pvanalyze
