// A scene that draws a point and dispatches a thread, and a way to break it for each check of the model.

#include "virtual_gpu/amd/shader/encodings_table.h"
#include "virtual_gpu/amd/shader/wave.h"
#include "virtual_gpu/host/kernel.h"
#include "virtual_gpu/tripped_checks.h"

#include <amdgpu_drm.h>

namespace tepui::virtual_gpu {
extern const Gpu amd_gpu;
}

namespace tepui::amd {
namespace {

using Words = std::vector<uint32_t>;

template <typename... Records>
Words words(const Records&... records) {
    Words all;
    const auto append = [&]<typename Record>(const Record& record) {
        all.resize(all.size() + Record::kBytes / 4);
        pack(record, &all[all.size() - Record::kBytes / 4]);
    };
    (append(records), ...);
    return all;
}

// Each part has a page, or the target a block.
constexpr uint32_t kBase = 1 << 24, kSize = 1 << 17;
enum Offset : uint32_t {
    Commands = 0,
    VertexCode = 0x1000,
    PixelCode = 0x2000,
    ComputeCode = 0x3000,
    Data = 0x4000,
    Target = 0x10000
};
constexpr uint32_t kOne = 242, kZero = 128;
constexpr Sopp kEnd{.op = 1};
constexpr Vop1 kOneToV1{.a = kOne, .op = 1, .to = 1};
constexpr Exp kPosition{.mask = 0xf, .target = kPositionTarget, .done = true, .sources = 0x01000000};
constexpr Exp kColor{.mask = 0xf, .done = true, .valid_mask = true, .sources = 0x01010101};
constexpr Smem kLoadS4{.data = 4, .scalar_offset = kNull};
constexpr Flat kLoadV1{.segment = Segment::Global, .op = 12, .to = 1};
constexpr Mimg kLoadTexel{.dim = ImageDim::D2, .mask = 1};
constexpr ShaderResources1 kResources{.vgpr_blocks = 1};
constexpr CbColorInfo kInfo{ColorFormat::X8Y8Z8W8};
constexpr BufferDescriptor kOddFloats{.low = kBase + Data + 2,
                                      .records = 4,
                                      .format = 22,
                                      .log_index_stride = 3,
                                      .resource_level = true,
                                      .bounds = Bounds::Bytes};
constexpr ImageDescriptor kImage{.address_low = (kBase + Target) >> kAddressShift,
                                 .format = 56,
                                 .width = 1,
                                 .height = 1,
                                 .resource_level = true,
                                 .type = ImageType::D2,
                                 .levels = 1};

struct Scene {
    Scene() {
        packet(Opcode::ClearState, Word{});
        packet(Opcode::NumInstances, Word{1});
        set(reg::kVgtPrimitiveType, {PrimitiveType::Points});
        set(reg::kGeIndxOffset, {});
        for (const auto& [address, offset] : {std::pair(reg::kSpiShaderPgmVs, VertexCode),
                                              {reg::kSpiShaderPgmPs, PixelCode},
                                              {reg::kComputePgm, ComputeCode},
                                              {reg::kCbColorBase, Target}}) {
            set(address, {(kBase + offset) >> kAddressShift});
            set(address[1], {});
        }
        for (const auto resources :
             {reg::kSpiShaderPgmRsrc1Vs, reg::kSpiShaderPgmRsrc1Ps, reg::kComputePgmRsrc1})
            set(resources, kResources);
        set(reg::kSpiShaderPgmRsrc2Vs, {});
        set(reg::kSpiShaderPgmRsrc2Ps, {});
        set(reg::kComputePgmRsrc2, {.user_sgprs = 8, .thread_id_count = 1});
        give(words(Address{kBase + Data}));
        for (unsigned axis = 0; axis < 3; ++axis)
            set(reg::kComputeNumThread[axis], {1});
        set(reg::kSpiShaderPosFormat, {4});
        set(reg::kPaSuVtxCntl, {true});
        set(reg::kPaSuPointSize, {16, 16});
        set(reg::kSpiPsInputEna, {2});
        set(reg::kSpiPsInputAddr, {2});
        set(reg::kSpiShaderColFormat, {static_cast<uint32_t>(ExportFormat::Rgba32)});
        set(reg::kCbColorControl, {.mode = ColorMode::Normal, .truth_table = 0xcc});
        set(reg::kCbColorInfo, kInfo);
        set(reg::kCbColorAttrib2, {1, 1, 1});
        set(reg::kCbColorAttrib3, {});
        set(reg::kPaClVteCntl, {});
    }

    template <typename... Records>
    void packet(Opcode opcode, const Records&... records) {
        const Words all = words(Header{.opcode = opcode, .words = (Records::kBytes + ...) / 4}, records...);
        commands.insert(commands.end(), all.begin(), all.end());
    }
    void set_word(uint32_t address, uint32_t value) {
        const Opcode opcode = address >= kConfigRegisters    ? Opcode::SetUconfigReg
                              : address >= kContextRegisters ? Opcode::SetContextReg
                                                             : Opcode::SetShReg;
        packet(opcode, SetRegisters{address % kRegisterSpaceBytes / 4}, Word{value});
    }
    template <typename Record>
    void set(Register<Record> which, const Record& value) {
        set_word(which.address, to_word(value));
    }
    // To the compute shader's first registers.
    void give(const Words& values) {
        for (unsigned index = 0; index < values.size(); ++index)
            set(reg::kComputeUserData[index], {values[index]});
    }
    void use_depth(SwizzleMode mode) {
        set(reg::kDbDepthControl, {.depth_test = true});
        set(reg::kDbZInfo, {.format = DepthFormat::Float32, .swizzle_mode = mode, .levels = 1});
    }
    void use_geometry_shader() {
        set(reg::kVgtShaderStagesEn, {.geometry = true});
        set(reg::kSpiShaderPgmEs, {(kBase + ComputeCode) >> kAddressShift});
        set(reg::kSpiShaderPgmEs[1], {});
        set(reg::kSpiShaderPgmRsrc1Gs, {.vgpr_blocks = 2});
        set(reg::kSpiShaderPgmRsrc2Gs, {});
        set(reg::kVgtGsvsRingSize, {1});
    }
    void load_texel(auto change) {
        ImageDescriptor image = kImage;
        change(image);
        give(words(image));
        compute = words(Vop1{.a = kZero, .op = 1, .to = 1}, kLoadTexel, kEnd);
    }

    template <typename Argument>
    void call(unsigned long request, Argument& argument) {
        ASSERT_EQ(kernel.ioctl(request, {reinterpret_cast<const uint8_t*>(&argument), sizeof(argument)},
                               reinterpret_cast<uint64_t>(&argument)),
                  0);
    }

    // Returns the target's pixel.
    uint32_t run() {
        packet(Opcode::DrawIndexAuto, DrawIndexAuto{1, static_cast<uint32_t>(source)});
        packet(Opcode::DispatchDirect,
               DispatchDirect{1, 1, 1, low_word(to_word(DispatchInitiator{.start_at_zero = true}))});
        const std::span<uint8_t> bytes = kernel.buffer(mapping.handle)->bytes;
        for (const auto& [offset, part] : {std::pair(Commands, commands),
                                           {VertexCode, vertex},
                                           {PixelCode, pixel},
                                           {ComputeCode, compute}})
            std::memcpy(&bytes[offset], part.data(), part.size() * 4);
        call(DRM_IOCTL_AMDGPU_GEM_VA, mapping);
        drm_amdgpu_ctx context{.in = {AMDGPU_CTX_OP_ALLOC_CTX}};
        call(DRM_IOCTL_AMDGPU_CTX, context);
        const drm_amdgpu_bo_list_entry entry{mapping.handle};
        const drm_amdgpu_bo_list_in list{.bo_number = is_listed,
                                         .bo_info_ptr = reinterpret_cast<uint64_t>(&entry)};
        const drm_amdgpu_cs_chunk_ib buffer{.va_start = start,
                                            .ib_bytes = static_cast<uint32_t>(commands.size() * 4)};
        const drm_amdgpu_cs_chunk chunks[] = {
            {list_chunk, sizeof(list) / 4, reinterpret_cast<uint64_t>(&list)},
            {AMDGPU_CHUNK_ID_IB, sizeof(buffer) / 4, reinterpret_cast<uint64_t>(&buffer)}};
        const drm_amdgpu_cs_chunk* pointers[] = {&chunks[0], &chunks[1]};
        drm_amdgpu_cs submit{
            .in = {.ctx_id = context_id, .num_chunks = 2, .chunks = reinterpret_cast<uint64_t>(pointers)}};
        call(DRM_IOCTL_AMDGPU_CS, submit);
        kernel.finish();
        return read_bits(&bytes[Target], 0, 32);
    }

    virtual_gpu::Caller caller;
    virtual_gpu::Kernel kernel{virtual_gpu::amd_gpu, caller};
    drm_amdgpu_gem_va mapping{.handle = kernel.create_buffer(kSize),
                              .operation = AMDGPU_VA_OP_MAP,
                              .flags = AMDGPU_VM_PAGE_WRITEABLE,
                              .va_address = kBase,
                              .map_size = kSize};
    Words commands, vertex = words(kOneToV1, kPosition, kEnd), pixel = words(kOneToV1, kColor, kEnd),
                    compute = words(kEnd);
    IndexSource source = IndexSource::Counter;
    uint32_t start = kBase, context_id = 1, list_chunk = AMDGPU_CHUNK_ID_BO_HANDLES;
    bool is_listed = true;
};

struct Case {
    const char* reason;
    void (*spoil)(Scene&);
};

#define CASE(reason, ...)                                                                                    \
    {                                                                                                        \
        reason, [](Scene& s) { __VA_ARGS__; }                                                                \
    }
// clang-format off
const Case kCases[] = {
    CASE("not whole pages", s.mapping.va_address += 4),
    CASE("past the end of its buffer", s.mapping.offset_in_bo = 4096),
    CASE("overlaps another", s.call(DRM_IOCTL_AMDGPU_GEM_VA, s.mapping)),
    CASE("nothing is mapped", s.mapping.operation = AMDGPU_VA_OP_UNMAP),
    CASE("on addresses is unknown", s.mapping.operation = AMDGPU_VA_OP_REPLACE),
    CASE("read-only", s.mapping.flags = 0),
    CASE("outside the job's buffers", s.is_listed = false),
    CASE("no context", s.context_id = 2),
    CASE("unknown chunk", s.list_chunk = 99),
    CASE("aligned to 32 bytes", s.start += 4),

    CASE("Header.opcode has the unknown", s.packet(Opcode{1}, Word{})),
    CASE("past the end of its command", s.commands.push_back(to_word(Header{.opcode = Opcode::Nop, .words = 999}))),
    CASE("too short", s.packet(Opcode::DmaData, Word{})),
    CASE("register 0x28ffc is unknown", s.set_word(0x28ffc, 0)),
    CASE("unknown bits", s.set_word(reg::kDbRenderControl.address, 1u << 31)),
    CASE("outside the calibrated set", s.kernel.usage.confine_to({})),
    CASE("has not written it", s.set(reg::kComputePgmRsrc2, {.scratch = true, .thread_id_count = 1})),
    CASE("not marked valid", s.packet(Opcode::IndirectBuffer, IndirectBuffer{.chain = true})),
    CASE("calls another", s.packet(Opcode::IndirectBuffer, IndirectBuffer{.low = kBase, .words = 999})),
    CASE("command buffer is not aligned", s.packet(Opcode::IndirectBuffer, IndirectBuffer{.low = kBase + 1})),
    CASE("would never end", s.packet(Opcode::WaitRegMem, WaitRegMem{.until = WaitUntil::Equal, .in_memory = true, .low = kBase + Data, .mask = 1})),
    CASE("wait for the register", s.packet(Opcode::WaitRegMem, WaitRegMem{.until = WaitUntil::Equal})),
    CASE("copy from a register", s.packet(Opcode::CopyData, CopyData{})),
    CASE("address that is not aligned", s.packet(Opcode::WriteData, WriteData{.place = Place::Memory, .low = kBase + 1}, Word{})),
    CASE("not whole words", s.packet(Opcode::DmaData, DmaData{.source = DmaSource::Packet, .to_low = kBase + Data, .bytes = 3})),
    CASE("disagree about indices", s.source = IndexSource::Memory),
    CASE("no count of instances", s.commands.erase(s.commands.begin() + 2, s.commands.begin() + 4)),
    CASE("indices are not aligned", s.set(reg::kVgtIndexType, {}); s.set(reg::kGeMultiPrimIbResetEn, {});
         s.packet(Opcode::DrawIndex2, DrawIndex2{1, kBase + 1, 0, 1})),
    CASE("no type of primitive", s.set(reg::kVgtPrimitiveType, {})),
    CASE("has 0 threads", s.set(reg::kComputeNumThread, {})),
    CASE("no scratch memory", s.set(reg::kSpiShaderPgmRsrc2Vs, {true})),

    CASE("unknown encoding", s.compute = {~0u}),
    CASE("unknown opcode", s.compute = words(Vop1{.op = 0xff})),
    CASE("operand 230 is unknown", s.compute = words(Vop1{.a = 230, .op = 1}, kEnd)),
    CASE("past the 4 registers", s.compute = words(Vop1{.op = 1, .to = 4}, kEnd)),
    CASE("s4 is read before a wait", s.compute = words(kLoadS4, Vop1{.a = 4, .op = 1}, kEnd)),
    CASE("s4 is written before a wait", s.compute = words(kLoadS4, Vop1{.a = kFirstVector, .op = 2, .to = 4}, kEnd)),
    CASE("v1 is read before a wait", s.compute = words(kLoadV1, Vop1{.a = kFirstVector + 1, .op = 1}, kEnd)),
    CASE("v1 is written before a wait", s.compute = words(kLoadV1, kOneToV1, kEnd)),
    CASE("jumps into an instruction", s.compute = words(Sopp{1, 9}, kLoadS4, kEnd)),
    CASE("does not end", s.compute = words(Sopp{-1, 2})),
    CASE("outside the workgroup's", s.compute = words(Ds{.op = 54}, kEnd)),
    CASE("cannot export", s.compute = words(kColor, kEnd)),
    CASE("cannot emit", s.compute = words(Sopp{2, 16}, kEnd)),
    CASE("message 7 is unknown", s.compute = words(Sopp{7, 16}, kEnd)),
    CASE("m0 does not hold", s.pixel = words(Vintrp{}, kEnd)),
    CASE("past those of SpiPsInControl", s.pixel = words(Sopk{.to = kM0}, Vintrp{.input = 9}, kEnd)),
    CASE("buffer's descriptor lacks", s.give(words(BufferDescriptor{.records = 4, .log_index_stride = 3}));
         s.compute = words(Mubuf{.op = 12, .scalar_offset = kZero}, kEnd)),
    CASE("not aligned to its components", s.give(words(kOddFloats)); s.compute = words(Mubuf{.scalar_offset = kZero}, kEnd)),
    CASE("image's descriptor lacks", s.load_texel([](ImageDescriptor& image) { image.resource_level = false; })),
    CASE("format 300 is unknown", s.load_texel([](ImageDescriptor& image) { image.format = 300; })),
    CASE("has no level 1", s.load_texel([](ImageDescriptor& image) { image.first_level = 1; })),

    CASE("numbered without a scenario", s.set(reg::kVgtPrimitiveidEn, {1})),
    CASE("ring is too small", s.use_geometry_shader(); s.set(reg::kVgtGsvsRingItemsize, {1})),
    CASE("ends without saying so", s.use_geometry_shader()),
    CASE("without a last position", s.vertex = words(kEnd)),
    CASE("does not match SpiShaderPosFormat", s.set(reg::kSpiShaderPosFormat, {0x44})),
    CASE("not among the parameters", s.vertex = words(Exp{.mask = 1, .target = kParameterTarget + 1}, kEnd)),
    CASE("pixel centres at whole numbers", s.set(reg::kPaSuVtxCntl, {})),
    CASE("part of a viewport transform", s.set(reg::kPaClVteCntl, {1})),
    CASE("needs a pair of weights", s.set(reg::kSpiPsInputEna, {})),
    CASE("without a last export", s.pixel = words(kEnd)),
    CASE("after its last export", s.pixel = words(kColor, kColor, kEnd)),
    CASE("does not say so", s.pixel = words(Sopk{.to = kExec}, kColor, kEnd)),
    CASE("not packed as its format says", s.set(reg::kSpiShaderColFormat, {static_cast<uint32_t>(ExportFormat::Float16)})),
    CASE("whether they are integers", s.set(reg::kSpiShaderColFormat, {static_cast<uint32_t>(ExportFormat::Uint16)})),
    CASE("needs two targets", s.set(reg::kCbColorControl, {.mode = ColorMode::Resolve})),
    CASE("numbers of type 7", s.set(reg::kCbColorInfo, {kInfo.format, NumberType::Float})),
    CASE("cannot hold samples", s.set(reg::kCbColorAttrib, {1, 1})),
    CASE("not aligned to its blocks", s.set(reg::kCbColorAttrib3, {.swizzle_mode = SwizzleMode::Standard4k}); s.set(reg::kCbColorBase, {1})),
    CASE("depth buffer has swizzle mode", s.use_depth(SwizzleMode::Linear)),
    CASE("in different places", s.use_depth(SwizzleMode::Depth64kXor); s.set(reg::kDbWriteBase, {1})),
};
// clang-format on

TEST(AmdModel, DrawsTheUnbrokenScene) {
    EXPECT_EQ(Scene().run(), ~0u);
}

TEST(AmdModel, PoisonsWhatIsUnwritten) {
    Scene scene;
    scene.set(reg::kCbColorInfo, {ColorFormat::X32, NumberType::Uint});
    scene.pixel = words(Exp{.mask = 1, .done = true, .sources = 3}, kEnd);
    EXPECT_EQ(scene.run(), virtual_gpu::kPoison);
}

TEST(AmdModel, EachCheckTrips) {
    virtual_gpu::expect_each_check_to_trip<Scene>(kCases);
}

} // namespace
} // namespace tepui::amd
