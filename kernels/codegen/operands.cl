// The operands of an expression. The library writes this file for each kernel; this one is for
// `a + 2 * row` on a matrix. Operand 0 is the output.
#define RANK 2
#define LANE_LOOP 1
#define LANES 4
#define GROUP 256
#define OPERANDS 3
#define SCALAR_WORDS 1
#define WALK_BYTES 136
#define UNROLL _Pragma("unroll")

// X(operand, type in memory, type of LANES of them, kind, how the lanes are reached)
#define OUTPUT(X) X(0, float, float4, VALUE, PACKED)
#define EACH_INPUT(X) X(1, float, float4, VALUE, PACKED) X(2, float, float4, VALUE, PACKED)
