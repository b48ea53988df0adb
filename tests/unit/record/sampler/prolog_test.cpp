// The code is the JIT's own, from .NET 8 and 10.
#include "pvanalyze/record/sampler/prolog.h"

#include "saved_process.h"

namespace pvanalyze::test {
namespace {

FrameRule with_bp_at(FrameRule rule, StackPlace place) {
  rule.saved_bp = place;
  return rule;
}

}  // namespace

TEST_CASE("a method's frame grows with each instruction of its prolog", "[sampler]") {
  // push rbp; push r15; push rbx; sub rsp, 16; lea rbp, [rsp + 32]; mov rbx, rdi
  const Buffer code = from_hex("55 4157 53 4883ec10 488d6c2420 488bdf");
  const StackPlace under_return_address{caller_sp, -16};
  CHECK(record::rule_from_prolog(code, 0) == FrameRule::by_depth(0));
  CHECK(record::rule_from_prolog(code, 1) == with_bp_at(FrameRule::by_depth(8), under_return_address));
  CHECK(record::rule_from_prolog(code, 4) == with_bp_at(FrameRule::by_depth(24), under_return_address));
  CHECK(record::rule_from_prolog(code, 8) == with_bp_at(FrameRule::by_depth(40), under_return_address));
  CHECK(record::rule_from_prolog(code, 13) == FrameRule::by_frame_pointer());
  CHECK(record::rule_from_prolog(code, 500) == FrameRule::by_frame_pointer());
  CHECK(record::rule_from_frame_size(code) == with_bp_at(FrameRule::by_depth(40), under_return_address));
}

TEST_CASE("a method without a frame pointer is measured by what it pushes", "[sampler]") {
  CHECK(record::rule_from_prolog(from_hex("488bc7 480fafc7"), 3) == FrameRule::by_depth(0));
  CHECK(record::rule_from_prolog(from_hex("50 ff1571273700"), 7) == FrameRule::by_depth(8));
  CHECK(record::rule_from_prolog(from_hex("4157 53 4881ec88000000 c5f877 488bdf"), 40) ==
        FrameRule::by_depth(152));
  // lea r11, [rsp - 0x5000]; call probe; mov rsp, r11
  CHECK(record::rule_from_prolog(from_hex("53 4c8d9c2400b0ffff e801020304 498be3 33c0"), 40) ==
        FrameRule::by_depth(0x5008));
}

TEST_CASE("in an epilog only what is still to be popped counts", "[sampler]") {
  CHECK(record::rule_from_epilog({}, from_hex("c3")) == FrameRule::by_depth(0));
  CHECK(record::rule_from_epilog({}, from_hex("5b 415f 5d c3")) ==
        with_bp_at(FrameRule::by_depth(24), {sp_register, 16}));
  CHECK(record::rule_from_epilog(from_hex("5d"), from_hex("ff2501020304")) == FrameRule::by_depth(0));
  CHECK(record::rule_from_epilog(from_hex("4883c408"), from_hex("48ffe0")) == FrameRule::by_depth(0));
  CHECK_FALSE(
      record::rule_from_epilog(from_hex("33c0"), from_hex("e901020304")));  // a jump within the method
  CHECK_FALSE(record::rule_from_epilog({}, from_hex("4883c408 c3")));
}

}  // namespace pvanalyze::test
