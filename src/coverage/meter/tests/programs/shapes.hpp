template <typename T> T larger(T a, T b) {
  if (a > b)
    return a;
  return b;
}

inline int halve(int n) { return n % 2 ? n : n / 2; }

struct Guard {
  int &count;
  explicit Guard(int &count) : count(count) { if (count > 2) count--; }
  virtual ~Guard() { if (count) count++; }
};

int risky(int n);
