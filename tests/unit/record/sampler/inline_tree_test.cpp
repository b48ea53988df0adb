#include "pvanalyze/record/sampler/inline_tree.h"

#include "support/check.h"

namespace pvanalyze::test {
namespace {

// Method 100 calls 200 at IL offset 5 and 400 at 9, and 200 calls 300 at 7.
Buffer inline_data(uint32_t child_of_300 = 0) {
  Payload data = Payload().u32(4).u32(5);
  data.u64(100).u32(0).u32(1).u32(0).u64(200).u32(5).u32(2).u32(3);
  data.u64(300).u32(7).u32(child_of_300).u32(0).u64(400).u32(9).u32(0).u32(0);
  // An IL offset, a node and a native offset.
  for (const auto& [il, node, native] :
       {std::array<uint32_t, 3>{0, 0, 4}, {0, 1, 10}, {2, 2, 10}, {1, 3, 30}, {14, 0, 20}})
    data.u32(il).u32(node).u32(native).u8(0);
  return data.bytes();
}

}  // namespace

TEST_CASE("an instruction belongs to the chain of calls of the last place before it", "[sampler]") {
  using Calls = std::vector<record::InlineTree::Call>;
  const record::InlineTree tree = record::InlineTree::read(inline_data(), 50).value();
  CHECK(tree.stretch_at(2).calls.empty());
  CHECK(tree.stretch_at(19).calls == Calls{{200, 7}, {300, 2}});
  CHECK(tree.stretch_at(19).begin == 10);
  CHECK(tree.stretch_at(19).end == 20);
  CHECK(tree.stretch_at(20).calls.empty());
  CHECK(tree.stretch_at(49).calls == Calls{{400, 1}});
  CHECK(tree.stretch_at(49).end == 50);
}

TEST_CASE("a tree of inlined methods with a cycle is refused", "[sampler]") {
  CHECK_FALSE(record::InlineTree::read(inline_data(1), 50));
}

}  // namespace pvanalyze::test
