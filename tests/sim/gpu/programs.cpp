#include "tests/sim/gpu/programs.h"

#include <numeric>

namespace warpsim::gpu {
namespace {

// Gives a thread its number in the block (r0) and the grid (r1), and adds r2 to its word of `out` at the end.
std::string framed(const std::string& body) {
  return R"(s2r r0, tid_x
            s2r ur0, ctaid_x
            mov.b32 r1, ur0
            mad.u32 r1, r1, ntid_x, r0
            mov.b32 r2, r1
         )" +
         body + R"(
            mad.wide.u32 r4:5, r1, 4, out
            atom.global.add.u32 rz, [r4:5], r2)";
}

void fill_input(Rig& rig) {
  std::vector<uint32_t> words(Rig::buffer_bytes / 4);
  std::iota(words.begin(), words.end(), 1);
  std::memcpy(rig.device.environment().memory.bytes(rig.in, Rig::buffer_bytes).data(), words.data(), Rig::buffer_bytes);
}

// Each unit gets a chain and a burst. Then come a divergent branch, calls, and more code than is preloaded.
void arithmetic(Rig& rig) {
  std::string body = "mov.b64 r8:9, 0\n mov.b64 r10:11, 0\n mov.b64 r12:13, 0\n mov.b64 r14:15, 0\n mov.b32 ur1, 0\n";
  for (const char* unit : {"add.f32 r8, r8, r9", "fma.f32 rz, r8.reuse, r10.reuse, r12", "mad.u32 r2, r2, 3, r0",
                           "mad.wide.u32 r8:9, r8, 3, r8:9", "add.f16x2 r9, r9, r9", "add.f16x2 r17, r10, r10",
                           "add.f64 r10:11, r10:11, r10:11", "add.f64 r18:19, r12:13, r12:13", "popc.b32 r12, r12",
                           "popc.b32 r16, r0", "add.s32 ur1, ur1, 1", "add.s32 ur2, ur0, 1", "xor.b32 r2, r2, r0",
                           "mma.m16n8k8.f32.f16.f16.f32 r12:15, r8:9, r10, r12:15",
                           "mma.m8n8k4.f64.f64.f64.f64 r12:15, r8:9, r10:11, r12:15", "s2r r16, laneid",
                           "s2r ur2, ctaid_y", "shfl.bfly.b32 r2, r2, 1, 31"}) {
    body += repeated(unit, 4);
  }
  body += R"(and.b32 r3, r0, 1
             setp.eq.u32 p0, r3, 0
             bssy b0, join
             @p0 bra even
             yield
             add.s32 r2, r2, 5
             bra join
       even: yield
             add.s32 r2, r2, 7
       join: bsync b0
             call r20 <- triple
             call r20 <- triple
             bra rest
     triple: mul.u32 r2, r2, 3
             ret r20
       rest: )" +
          repeated("add.s32 r3, r0, 1", 200);
  rig.run(rig.request(framed(body), 160, 6));
}

// Shared, constant and local memory.
void on_chip(Rig& rig) {
  const std::string body =
      R"(
        shl.b32 r3, r0, 4
        st.shared.b32 [r3 + 0x400], r1
        bar.sync 0
        xor.b32 r6, r3, 0x210
        )" +
      repeated("ld.shared.b32 r7, [r6 + 0x400]\n ld.shared.b32 r8, [r6 + 0x400]\n ld.shared.b32 r9, [r6 + 0x400]", 4) +
      R"(
        add3.u32 r2, r7, r8, r9
        atom.shared.or.b32 r7, [0x404], r0
        and.b32 r6, r3, 0x1f0
        ld.const.b32 r8, [r6 + table]
        add.s32 r2, r2, r8
        ld.const.b32 r8, [r6 + table]
        add3.u32 r2, r2, r8, c[3][0x800]
        ld.const.b32 r8, [c[3][0x1000]]
        add.s32 r2, r2, r8
        ld.const.b32 r8, [r6 + table]
        mov.b32 r9, c[0][0x28]
        st.local.b32 [r9 + -8], r2
        mov.b32 r2, 0
        ld.local.b32 r2, [r9 + -8]
        add.s32 r2, r2, r8)";
  rig.run(rig.request(".stack 16\n" + framed(body), 128, 6, ".const table .size 8192 .data u32 1, 2, 3, 4, 5"));
}

// Each warp rereads lines of its own, which together overflow L1, beside a stream that is read once and one that is
// written in part.
void thrash(Rig& rig) {
  fill_input(rig);
  rig.run(rig.request(framed(R"(
        mad.wide.u32 r6:7, r1, 128, in
        mov.b32 r3, 0
  loop: ld.global.b32 r8, [r6:7]
        mad.u32 r9, r3, 2048, r1
        mad.wide.u32 r10:11, r9, 32, in
        ld.global.b32 r12, [r10:11 + 0x40000]
        mad.wide.u32 r10:11, r9, 16, out
        st.global.b32 [r10:11 + 0x40000], r8
        add3.u32 r2, r2, r8, r12
        add.s32 r3, r3, 1
        setp.lt.u32 p0, r3, 6
        @p0 bra loop)"),
                      256, 8));
}

// Reads from more lines than L1 and L2 hold, some of them far more often than others.
void gather(Rig& rig) {
  fill_input(rig);
  rig.run(rig.request(framed("mov.b32 r3, r1\n" + repeated(R"(
        mad.u32 r3, r3, 1664525, 1013904223
        shr.u32 r8, r3, 12
        shl.b32 r9, r3, 2
        lop3.b32 r8, r8, r9, 0xffffc, 0x80
        mad.wide.u32 r6:7, r8, 1, in
        ld.global.b32 r8, [r6:7]
        add.s32 r2, r2, r8)",
                                                           8)),
                      256, 4));
}

// One warp alone, so that no wait is hidden: a store's register is written again, and a second store follows soon.
void lone_stores(Rig& rig) {
  rig.run(rig.request(framed(R"(
        mad.wide.u32 r6:7, r1, 8, out
        st.global.b32 [r6:7 + 0x10000], r2 {stall=1 read=0}
        add.s32 r2, r2, 1 {stall=1 wait=0}
        st.global.b32 [r6:7 + 0x10004], r2)")));
}

// Accesses of many threads to few lines: stores that merge, atomics, a fence, and reads of one table.
void contend(Rig& rig) {
  fill_input(rig);
  rig.run(rig.request(framed(R"(
        mad.wide.u32 r6:7, r1, 16, out
        st.global.b32 [r6:7 + 0x10000], r0
        st.global.b32 [r6:7 + 0x10004], r1
        popc.b32 r3, r1
        st.global.b32 [r6:7 + 0x10008], r3
        mov.b64 r8:9, out
        mov.b32 r10, 1
        st.global.b32 [r8:9 + 0x21000], r10
        atom.global.add.u32 r3, [r8:9 + 0x20000], r0
        mov.b32 r10, 0x3f800000
        atom.global.add.f32 rz, [r8:9 + 0x22000], r10
        fence.gpu
        and.b32 r3, r0, 31
        mad.wide.u32 r6:7, r3, 132, in
        )" + repeated("ld.global.b32 r10, [r6:7]\n ld.global.cg.b32 r11, [r6:7]\n add3.u32 r2, r2, r10, r11", 3) +
                             repeated("ld.global.b32 r10, [r6:7]", 6)),
                      128, 8));
}

void textures(Rig& rig) {
  fill_input(rig);
  const uint32_t handle = rig.device.environment().textures.create(
      {.address = rig.in, .format = {.kind = exec::TexelFormat::Kind::unsigned_int}, .size = {1U << 16U}});
  std::string body = "mov.b32 ur4, " + std::to_string(handle) + "\n mul.u32 r3, r0, 40\n";
  for (const char* index : {"r0", "r3", "r0", "r3"}) {
    body += std::string("tex.1d.u32.s32 r6, rz, rz, rz, ur4, ") + index + "\n tex.1d.u32.s32 r7, rz, rz, rz, ur4, " +
            index + "\n add3.u32 r2, r2, r6, r7\n";
  }
  rig.run(rig.request(framed(body), 128, 4));
}

// Each thread copies 48 bytes into shared memory, within it and out again. A warp's copies all signal one mbarrier.
void bulk_copies(Rig& rig) {
  fill_input(rig);
  rig.run(rig.request(framed(R"(
        mad.wide.u32 r6:7, r1, 112, in
        mad.u32 r3, r0, 48, 0x410
        mad.u32 r10, r0, 48, 0xa10
        cp_bulk.global r3, r6:7, 48, 0x400
        cp_bulk r10, r3, 48, 0x408
        mbarrier.shared.test.parity p0 <- [0x400], 1
        mbarrier.shared.test.parity p1 <- [0x408], 1
        @p0 ld.shared.b32 r2, [r10 + 44]
        mad.wide.u32 r6:7, r1, 48, out
        add.u64 r6:7, r6:7, 0x10000
        @p1 cp_bulk.to.global r6:7, r10, 48
        cp_commit
        cp_wait 0)"),
                      32, 12));
}

// Launches of several shapes that share the GPU, after a copy, while the host polls.
void streams(Rig& rig) {
  rig.device.enqueue(default_stream,
                     {.effect = [] {}, .path = Task::Path::to_device, .bytes = 4096, .written = rig.in});
  const std::string body = repeated("mad.u32 r2, r2, 3, 1", 8) + "nanosleep 20000";
  for (const auto& [threads, blocks] : {std::pair(224, 1), std::pair(32, 1), std::pair(96, 1), std::pair(32, 70)}) {
    rig.device.launch(rig.device.create_stream(), rig.request(".registers 42\n" + framed(body), threads, blocks));
  }
  rig.device.synchronize();
  rig.device.poll();
  rig.run(rig.request(framed("")));
}

}  // namespace

const std::vector<Program>& programs() {
  static const std::vector<Program> all{
      {"streams", streams},       {"lone_stores", lone_stores}, {"on_chip", on_chip},
      {"arithmetic", arithmetic}, {"contend", contend},         {"textures", textures},
      {"gather", gather},         {"thrash", thrash},           {"bulk_copies", bulk_copies}};
  return all;
}

}  // namespace warpsim::gpu
