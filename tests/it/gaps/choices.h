/* Every decision takes the next digit of the argument, so every path is feasible. It prints how many
 * ways it had, from which the test enumerates them. */
#include <stdio.h>
#include <stdlib.h>

extern const char *digits;
int pick(int ways);
void shared(void);
void elsewhere(void);
