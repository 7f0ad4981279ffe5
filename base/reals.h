/* The little that the program would need of libm, whose loading would slow every start. */
#pragma once

double round_down(double value);
double round_up(double value);
/* A half goes to the even neighbour. */
double round_to_nearest(double value);

/* If one of the two is not a number, these return the other. */
double larger_real(double left, double right);
double smaller_real(double left, double right);
