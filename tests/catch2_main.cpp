// Catch2 2 is a header, and one file has to hold its `main`.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
