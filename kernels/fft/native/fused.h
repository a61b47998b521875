// What a fused pass takes by value, after its Walk. Both C++ and OpenCL C include this.
#pragma once

#ifdef __cplusplus
namespace gpucompute::detail::native {
#endif

// A formula in place of the step's input or output. Positions count along the step's axis.
typedef struct {
  long first, count;  // It exists at these positions.
  long step;          // From one value of a pass's line to the next.
  long array_size;    // In elements, if it were dense and whole.
} FormulaEnd;

typedef struct {
  FormulaEnd input, output;
  long inner, arrays;  // Of the step.
  long first_array;    // Of this launch.
  // Under TOTALS_OF_ARRAYS a work-group takes this many rounds, each that many arrays further on.
  long rounds, array_step;
} FusedArguments;

#ifdef __cplusplus
}  // namespace gpucompute::detail::native
#endif
