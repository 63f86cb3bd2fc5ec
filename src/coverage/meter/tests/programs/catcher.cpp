#include <cstdlib>
#include <string>

#include "shapes.hpp"

int main(int argc, char **argv) {
  std::string argument = argc > 1 ? argv[1] : "0";
  int n = std::atoi(argument.c_str());
  auto twice = [&](int m) { return m > n ? m : 2 * m; };
  auto bounded = [](auto m) {
    if (m > 5)
      return 5;
    return 0;
  };
  try {
    Guard guard(n);
    n = risky(n) + twice(4) + bounded(n) + bounded(2.5);
  } catch (int thrown) {
    if (thrown > 1)
      std::exit(1);
  } catch (...) {
    n = halve(n);
  }
  return larger(n, 9) > larger(1.5 * n, 12.0);
}
