// The parts of a .gcdump file, as they are stored. Views point into the file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze::gcdump {

inline constexpr uint32_t first_version_with_weights = 9;

struct NodeType {
  std::string name;
  int32_t usual_size = 0;
  double weight = 1;  // how many objects each of its nodes stands for, if the file is a sample
};

// An object, a root, or a group of roots.
struct Node {
  uint32_t type = 0;
  uint32_t size = 0;
  std::vector<uint32_t> children;
};

struct Dump {
  uint32_t version = 0;
  uint64_t total_size = 0;
  uint32_t root = 0;
  std::vector<NodeType> types;
  Bytes offsets;  // of each node in the blob
  Bytes blob;
  Bytes addresses;

  uint8_t pointer_size = 0;
  std::string process_name;
  uint32_t process_id = 0;  // dotnet-gcdump gives neither
  bool is_cut = false;      // somewhere after the offsets

  uint32_t node_count() const { return static_cast<uint32_t>(offsets.size() / sizeof(uint32_t)); }

  // False for a node that was referred to, but never described.
  bool is_described(uint32_t index) const;
  bool has_address(uint32_t index) const;

  // False if its bytes are missing or make no sense.
  bool read_node(uint32_t index, Node& node) const;
};

// Throws InputError.
Dump read_dump(Bytes file);

}  // namespace pvanalyze::gcdump
