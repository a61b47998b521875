// What a program's pass is compiled for, or the first of its two. The library writes this file too,
// and undefines each name first.
#undef LANES
#define LANES 8         // Lines that a work-group transforms together.
#define POINTS 24       // Of the complex transform; of real values in pairs, half their number.
#define WORK_POINTS 24  // More than POINTS under Bluestein's algorithm.
#define ROW_POINTS 24   // Fewer than POINTS if a line is a whole image.
#define INPUTS 24       // Values that are read from a line, and written to it.
#define OUTPUTS 24
#define GAP_EVERY 4                          // In local memory, a gap follows this many values.
#define LINE_PITCH 31                        // Local memory for a line, in values.
#define PLACE_OF_BIN(k) (k % 6 * 5 + k / 6)  // Where the stages leave it.
#define INPUT_VALUES COMPLEX
#define OUTPUT_VALUES COMPLEX
#define INPUT_ACCESS ALONG
#define OUTPUT_ACCESS ALONG
#define HAS_LANES \
  0  // Whether lines count on the lanes' axis of a GPU, and may be bundles on a CPU.
#define TWIDDLES NO_TWIDDLES
#define COLUMN_AXIS MIDDLE_AXIS
#define FIRST_RADIX 6
#define LAST_RADIX 4
// On a GPU, whether the first stage reads global memory itself, and whether the last writes it.
#define FIRST_STAGE_READS 0
#define LAST_STAGE_WRITES 0
#define FETCHES_NEIGHBOURS 1  // See cache_hints.cl for these two.
#define STREAMS_OUTPUT 1
// The other stages, each with its radix, its span and the first of its twiddles.
#define STAGES FORWARD(6, 4, 0) FORWARD(4, 1, 20)

// For a fused pass; Fusion in lib/fft/fusion.hpp explains most.
#define IS_ONLY_PASS 1
#define READS_FORMULA 0
#define WRITES_FORMULA 0
#define INPUT_WINDOW 0
#define OUTPUT_WINDOW 0
#define TOTALS 0
#define WRITERS 1  // Work-items that write a line.
#define TURNS 0
#define TURN_RADIX 0  // Of the stage that turn_lines runs itself, or 0.
#define STAGES_BACK
