#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <thread>

struct Noisy {
  ~Noisy() { std::puts("unwound"); }
};

static void attempt(void (*body)()) {
  try {
    Noisy noisy;
    body();
  } catch (const std::exception &e) {
    std::puts(e.what());
  }
}

int main() {
  std::thread([] { attempt([] { throw std::runtime_error("in a thread"); }); }).join();
  // The unwinder must recognise the signal frame to get past it.
  std::signal(SIGSEGV, [](int) { throw std::runtime_error("from a handler"); });
  attempt([] { *(volatile int *)8 = 0; });
}
