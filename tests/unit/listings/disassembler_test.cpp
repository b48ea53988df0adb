#include "pvanalyze/listings/disassembler.h"

#include "support/check.h"

namespace pvanalyze::test {

// The bytes are those that GNU as makes of these instructions.
TEST_CASE("the disassembler finds where each call goes, and goes on after a bad byte", "[listings]") {
  const Buffer code{0xE8, 0xFB, 0x00, 0x00, 0x00,                                // call .+0x100
                    0xFF, 0x15, 0x20, 0x00, 0x00, 0x00,                          // call [rip+0x20]
                    0x48, 0xB8, 0x08, 0x07, 0x06, 0x05, 0x04, 0x03, 0x00, 0x00,  // mov rax, 0x30405060708
                    0xFF, 0x10,                                                  // call [rax]
                    0xFF, 0x10,                                                  // call [rax]
                    0x06,                                                        // none
                    0x62, 0xF3, 0x75, 0x48, 0x25, 0xC2, 0x96,  // vpternlogd zmm0, zmm1, zmm2, 0x96
                    0xEB, 0xE2};                               // jmp to offset 5
  const std::vector<MachineInstruction> listed = disassemble(code, 0x7000);
  REQUIRE(listed.size() == 8);
  CHECK(listed[0].destination == BranchTarget{0x7100, false});
  CHECK(listed[1].destination == BranchTarget{0x702B, true});
  CHECK(listed[3].destination == BranchTarget{0x30405060708, true});
  CHECK_FALSE(listed[4].destination);
  CHECK(listed[5].text == "db 0x06");
  CHECK(listed[6].text == "vpternlogd zmm0, zmm1, zmm2, 0x96");
  CHECK(listed[7].text == "jmp 0x0005");
  CHECK_FALSE(listed[7].destination);
}

}  // namespace pvanalyze::test
