// What a program's pass is compiled for, or the first of its two. The library writes this file too,
// and undefines each name first.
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
