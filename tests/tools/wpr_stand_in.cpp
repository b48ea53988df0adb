// Plays wpr.exe, on any system. It keeps its state in the working folder:
//
//   calls           gets a line for each call
//   NAME.running    the profile of a recording that runs
//   last.wprp       the profile of the latest one
//   saved.etl       what -stop saves
//   failure         if it holds "-start 0xc5585011", that command fails with that code
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;

int fail(const std::string& code) {
  std::cout << "\r\n\tThe stand-in refuses.\r\n\r\n\tError code: " << code << "\r\n";
#ifdef _WIN32
  return static_cast<int>(std::stoul(code, nullptr, 16));
#else
  return 1;  // An exit code has only 8 bits here.
#endif
}

int play(const std::vector<std::string>& words) {
  std::ofstream calls("calls", std::ios::app | std::ios::binary);
  for (const std::string& word : words) calls << word << (&word == &words.back() ? '\n' : ' ');
  if (words.size() < 3 || words[words.size() - 2] != "-instancename") return fail("0xc5600602");
  std::string failing_command;
  std::string code;
  if (std::ifstream("failure") >> failing_command >> code; failing_command == words[0]) return fail(code);

  const std::string running = words.back() + ".running";
  if (words[0] == "-start") {
    if (fs::exists(running)) return fail("0xc5583001");
    fs::copy_file(words[1].substr(0, words[1].rfind('!')), running);
    fs::remove("last.wprp");
    fs::copy_file(running, "last.wprp");
    return 0;
  }
  if (!fs::remove(running)) return fail("0xc5583000");
  if (words[0] == "-stop") fs::copy_file("saved.etl", words[1]);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return play({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
