// From the metadata ids of a file to event types, and to who wants them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "id_table.h"
#include "pvanalyze/base/hash.h"
#include "pvanalyze/sources/nettrace/file_header.h"
#include "pvanalyze/trace/event_feed.h"

namespace pvanalyze::nettrace {

struct Route {
  const EventType* type = nullptr;  // null for an id that was never defined
  Delivery delivery = Delivery::none;
  bool with_context = false;
  bool is_counted = false;
  bool is_wanted_singly = false;
};

class Routes {
 public:
  const Route& find(uint32_t metadata_id) const { return routes_[metadata_id]; }

  void add(uint32_t metadata_id, const Route& route);
  size_t usual_ids() const { return routes_.dense_size(); }  // nearly all ids are below this

 private:
  IdTable<Route> routes_;
  uint32_t size_ = 0;
};

class TypeTable {
 public:
  TypeTable(const FileHeader& header, EventFeed feed) : header_(header), feed_(feed) {}

  // Each is false for damage, and keeps the definitions that were sound.
  bool add_block(Bytes block);
  bool add_definition(Bytes definition);

  // Version 6 may give out the ids anew after a sequence point.
  void forget();

  // Version 6 may give one event another version than its type's.
  const EventType& with_version(const EventType& type, uint32_t version);

  const Routes& routes() const { return routes_; }

  // The routes as they are now, for other threads to read.
  std::shared_ptr<const Routes> snapshot();

  // Whether someone wants a type so far defined even outside the window.
  bool needs_whole_trace() const { return needs_whole_trace_; }

 private:
  const EventType* type_for(ByteReader definition);

  const FileHeader& header_;
  EventFeed feed_;
  Routes routes_;
  std::shared_ptr<const Routes> snapshot_;
  HashMap<std::string, const EventType*> by_definition_;
  std::map<std::pair<uint32_t, uint32_t>, const EventType*> variants_;
  bool needs_whole_trace_ = false;
};

}  // namespace pvanalyze::nettrace
