// As first_pass.cl, for the second pass of a chain.
#include "fft/native/first_pass.cl"
