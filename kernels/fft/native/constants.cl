// What a program is compiled for. The library writes this file for each; this one is for complex
// rows of 24 values on a CPU, unless flags say otherwise.
#pragma once
#ifndef VECTOR_WIDTH
#define SAMPLE_TYPE float
#define VECTOR_WIDTH 8  // Lines that one Complex holds a value of. 1 on a GPU.
#define GROUP_SIZE 1    // Work-items.
#define HAS_PTX 0       // Capabilities::has_ptx.
#endif
#define T SAMPLE_TYPE
#define LOCAL_VALUES 248  // Local memory.
#define REUSES_SLOTS 0    // Whether scratch lies between the passes of a chain.
