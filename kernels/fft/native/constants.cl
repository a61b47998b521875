// What a pass is compiled for. The library writes this file for each kernel; this one is for
// complex rows of 24 values.
#define T float
#define LANES 8         // Lines that a work-group transforms together.
#define WORKERS 1       // Work-items that share a line.
#define POINTS 24       // Of the complex transform; of real values in pairs, half their number.
#define WORK_POINTS 24  // More than POINTS under Bluestein's algorithm.
#define INPUTS 24       // Values that are read from a line, and written to it.
#define OUTPUTS 24
#define GAP_EVERY 4    // In local memory, a gap follows this many values.
#define LINE_PITCH 31  // Local memory for a line, in values.
#define INPUT_VALUES COMPLEX
#define OUTPUT_VALUES COMPLEX
#define INPUT_ACCESS ALONG
#define OUTPUT_ACCESS ALONG
#define TWIDDLES NO_TWIDDLES
#define COLUMN_AXIS MIDDLE_AXIS
