// A layer in front of OpenCL that watches a program's calls and disturbs them. The unit tests link
// it, and other programs get it through LD_PRELOAD. It does nothing until one of these is set:
//
//   SPY_GPU             presents the device as a discrete GPU with 48 KiB of local memory and a
//                       cache of 2 MiB
//   SPY_NVIDIA          and as NVIDIA's, of this architecture, such as 75, whose compiler
//                       cannot record the parameters of a kernel that has none
//   SPY_NO_F64          hides cl_khr_fp64 and the 64-bit atomics
//   SPY_MAX_ALLOCATION  the largest buffer, in bytes
//   SPY_ADDRESS_BITS    refuses launches of more work-items than this many bits count
//   SPY_OPENCL_1_1      reports that version
//   SPY_DRIVER          the driver version to report
//   SPY_ANONYMOUS       reports names and versions that are the same on every machine
//   SPY_LOG             a file that gets a line for each program that is made from source
//   SPY_HANG            hangs when a source is about to be compiled
//   SPY_CRASH_AT        crashes on a buffer of this many bytes
//   SPY_CORRUPT         changes a sign in VkFFT's kernels, unless they read sines from a table
//   SPY_GLOBAL_FENCES   makes VkFFT's barriers order global memory too
//   SPY_REFUSE_QUERY    the number of a property of devices or events that gives an error
//   SPY_CUTS_LIST       ends OCL_ICD_FILENAMES at its first colon, as Khronos's loader does
//   SPY_REPLACE         text in sources that becomes SPY_WITH
#pragma once

#include <map>
#include <string>

namespace spy {

enum class Call { allocation, build, enqueue };

/// Makes the `nth` call of this kind from now fail, counted from 1. 0 calls it off.
void fail(Call kind, int nth);
/// Whether that call has come.
bool has_failed();

/// The references that the program holds, by kind of object.
std::map<std::string, long> references();

}  // namespace spy
