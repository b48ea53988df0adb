// Native frames of each kind that the unwinder must know. It runs until it is killed.
//
//   g++ -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -fno-ipa-cp -fno-ipa-ra -Wl,--build-id -o frames
//   frames.cpp objcopy --only-keep-debug frames frames.dbg && strip frames
#include <alloca.h>

namespace mill {

volatile unsigned long sink;

// No frame at all.
[[gnu::noinline]] void grind(int turns) {
  for (int i = 0; i < turns; ++i) sink = sink * 31 + 7;
}

// A frame of a fixed size, and the frame pointer's register holds something else.
[[gnu::noinline]] void sift(int turns) {
  volatile char tray[200];
  asm volatile("mov $12345, %%rbp" ::: "rbp");
  grind(turns);
  tray[0] = tray[199];
}

// A frame that only its frame pointer can measure.
[[gnu::noinline]] void pour(unsigned size) {
  auto* const sack = static_cast<volatile char*>(alloca(size));
  sift(10000);
  sack[0] = 1;
}

}  // namespace mill

int main(int count, char** /*words*/) {
  for (;;) mill::pour(100 + static_cast<unsigned>(count));
}
