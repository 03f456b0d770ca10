/* backtrace from a signal handler, in code that sets up its frame late: counts those that miss main's caller */
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
volatile int ticks, bad, in; void *want, *b[64];
long leaf(long x) { return x & 3; }
long (*volatile p)(long) = leaf;
long late(long x, long y) { if (x & 1) return y; if (x & 2) return p(y); long a = p(x); return a + p(y) + x; }
long (*volatile q)(long, long) = late;
void on(int s) { if (!in) return; int n = backtrace(b, 64), seen = 0; while (n--) seen |= b[n] == want; ticks++; bad += !seen; }
int main(void) {
  backtrace(b, 2); want = b[1]; signal(SIGALRM, on); ualarm(200, 200);
  in = 1; for (long i = 0; ticks < 1000; i++) q(i, i); in = 0;
  ualarm(0, 0); printf("%d\n", bad); } /* 0 */
