// Small kernels written in PTX.
#pragma once

#include <string>

#include "isa/ptx/ptx.h"

namespace warpsim::isa::ptx {

inline const std::string header = ".version 8.0\n.target sm_90\n.address_size 64\n";

// A kernel that starts with the thread's index in %t, its parameter in %n and zero in %v, and ends by storing %v at
// %out. Without declarations, `body` starts on line 10. It may jump to END.
inline std::string kernel_around(const std::string& body, const std::string& declarations = "") {
  return header + declarations + R"(.entry k(.param .u64 out, .param .u32 n) {
    .reg .pred %p<40>; .reg .b16 %h<8>; .reg .b32 %r<200>, %t, %n, %v; .reg .b64 %d<20>, %out; .reg .f32 %f<20>;
    mov.u32 %t, %tid.x; mov.u32 %v, 0;
    ld.param.u32 %n, [n]; ld.param.u64 %out, [out];
    mad.wide.u32 %out, %t, 4, %out;
    // The body.
  )" + body +
         "\nEND: st.global.u32 [%out], %v;\n}\n";
}

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int index = 0; index < times; ++index) all += text;
  return all;
}

inline Kernel lower_text(const std::string& text, const Options& options = {}) {
  return parse({{text, "test.ptx"}}, options)->lower(0);
}

}  // namespace warpsim::isa::ptx
